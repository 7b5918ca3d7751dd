package trend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Regression is a change for the worse that luck does not explain.
type Regression struct {
	Key
	Kind RegressionKind `json:"kind"`
	// Blocking is unset for a rule that only informs.
	Blocking bool   `json:"blocking"`
	Detail   string `json:"detail"`
	// P is corrected for the number of tests.
	P float64 `json:"p"`
}

// RegressionKind says what got worse.
type RegressionKind string

// The kinds of regression.
const (
	FailsMore  RegressionKind = "rate"
	Slower     RegressionKind = "duration"
	Unfinished RegressionKind = "unfinished"
)

// stratum is the runs of one platform and topology.
type stratum struct {
	name           string
	runs, baseline []*Run
}

func stratify(runs []*Run) []*stratum {
	byName := map[string]*stratum{}
	for _, run := range runs {
		name := cmp.Or(run.Platform, "unknown platform") + ", " + cmp.Or(run.Topology, "unknown topology")
		s := byName[name]
		if s == nil {
			s = &stratum{name: name}
			byName[name] = s
		}
		if run.Baseline {
			s.baseline = append(s.baseline, run)
		} else {
			s.runs = append(s.runs, run)
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *stratum) int { return cmp.Compare(a.name, b.name) })
}

// count makes a table of the runs for which observe returns counts.
func (s *stratum) count(observe func(*Run) (counts, hit bool)) table {
	var t table
	for _, run := range slices.Concat(s.runs, s.baseline) {
		if counts, hit := observe(run); counts {
			t.add(run.Baseline, hit)
		}
	}
	return t
}

func (t *table) add(baseline, hit bool) {
	runs, hits := &t.runs, &t.hits
	if baseline {
		runs, hits = &t.baselineRuns, &t.baselineHits
	}
	*runs++
	if hit {
		*hits++
	}
}

// history is how one case fared, or how upgrades did, stratum by stratum.
type history struct {
	Key
	kind     RegressionKind
	blocking bool
	tables   []table
	// failed is set where a run outside the baseline failed with no excuse.
	failed []bool
}

func newHistory(key Key, kind RegressionKind, strata int) *history {
	return &history{Key: key, kind: kind, tables: make([]table, strata), failed: make([]bool, strata)}
}

// hitWords says what the runs that are hits did.
func (h *history) hitWords() string {
	if h.kind == Unfinished {
		return "saw no upgrade finish"
	}
	return "failed or was excused"
}

// finishing is the history of whether upgrades finish. One that hangs need fail no
// case, or a different one each time, so no case's own history would show it.
func finishing(strata []*stratum) *history {
	h := newHistory(Key{Rule: coverageRule}, Unfinished, len(strata))
	h.blocking = true
	for i, s := range strata {
		h.tables[i] = s.count(func(run *Run) (counts, hit bool) {
			return run.Kept.wantsUpgrade || len(run.Kept.upgrades) > 0, !run.Kept.finished()
		})
		h.failed[i] = slices.ContainsFunc(s.runs, func(run *Run) bool {
			return len(run.Kept.upgrades) > 0 && !run.Kept.finished()
		})
	}
	return h
}

// histories returns those of the cases that were ever judged, in order.
func histories(strata []*stratum) []*history {
	byKey := map[Key]*history{}
	for i, s := range strata {
		for _, run := range slices.Concat(s.runs, s.baseline) {
			for _, cell := range run.Kept.Cells {
				c := cell.Case()
				if !c.judged() {
					continue
				}
				h := byKey[c.Key]
				if h == nil {
					h = newHistory(c.Key, FailsMore, len(strata))
					byKey[c.Key] = h
				}
				h.tables[i].add(run.Baseline, c.violated())
				if !run.Baseline {
					h.blocking = h.blocking || c.Blocking
					h.failed[i] = h.failed[i] || c.Outcome == result.Fail
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b *history) int { return compareKeys(a.Key, b.Key) })
}

// scope is the strata that one test takes in.
type scope struct {
	// strata are indexes.
	strata []int
	// where reads like " on GCP, HighlyAvailable", and is empty for all of them.
	where string
}

// scopes returns all the strata that have runs on both sides, and then each of them
// alone: the luck of the other platforms would hide a regression on one.
func scopes(strata []*stratum, tables []table) []scope {
	var all scope
	var each []scope
	for i, t := range tables {
		if t.runs > 0 && t.baselineRuns > 0 {
			all.strata = append(all.strata, i)
			each = append(each, scope{[]int{i}, " on " + strata[i].name})
		}
	}
	if len(each) <= 1 {
		return []scope{all}
	}
	return append([]scope{all}, each...)
}

// within picks the scope's own from what each stratum has.
func within[T any](s scope, ofStrata []T) []T {
	picked := make([]T, len(s.strata))
	for i, stratum := range s.strata {
		picked[i] = ofStrata[stratum]
	}
	return picked
}

// compareRates returns the histories that got worse, and the tests of them all.
func compareRates(strata []*stratum, cases []*history) ([]Regression, family) {
	type question struct {
		*history
		scope
	}
	var questions []question
	var tests family
	for _, h := range cases {
		for _, s := range scopes(strata, h.tables) {
			questions, tests = append(questions, question{h, s}), append(tests, newTest(within(s, h.tables)))
		}
	}
	var regressions []Regression
	for i, t := range tests {
		if p := tests.corrected(t.p()); p <= alpha {
			q := questions[i]
			detail := fmt.Sprintf("%s in %s%s, against %s in the baseline (%s)", q.hitWords(),
				share(t.hits, t.runs), q.where, share(t.baselineHits, t.baselineRuns), chance(p))
			regressions = append(regressions, Regression{q.Key, q.kind, q.blocking, detail, p})
		}
	}
	return surestOfEach(regressions), tests
}

// surestOfEach keeps one regression of each case: that of the test with the most evidence.
func surestOfEach(regressions []Regression) []Regression {
	slices.SortStableFunc(regressions, func(a, b Regression) int {
		return cmp.Or(compareKeys(a.Key, b.Key), cmp.Compare(a.P, b.P))
	})
	return slices.CompactFunc(regressions, func(a, b Regression) bool { return a.Key == b.Key })
}

func share(hits, runs int) string {
	return fmt.Sprintf("%d of %d runs (%s)", hits, runs, Percent(float64(hits)/float64(runs)))
}

func chance(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}
