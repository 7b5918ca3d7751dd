package trend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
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
	// Owner is the bug tracker's component that answers for it.
	Owner string `json:"owner"`
	// Runs are those that show it.
	Runs []Sighting `json:"runs"`
}

// RegressionKind says what got worse.
type RegressionKind string

// The kinds of regression.
const (
	FailsMore    RegressionKind = "rate"
	Slower       RegressionKind = "duration"
	Unfinished   RegressionKind = "unfinished"
	MoreRunsFail RegressionKind = "runs"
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
	// unexcused is set if only a failure is a hit, and not a finding that was excused.
	unexcused bool
	tables    []table
	// failed is set where a run outside the baseline failed with no excuse.
	failed []bool
}

func newHistory(key Key, kind RegressionKind, strata int) *history {
	return &history{Key: key, kind: kind, tables: make([]table, strata), failed: make([]bool, strata)}
}

// hitWords says what the runs that are hits did.
func (h *history) hitWords() string {
	switch {
	case h.kind == Unfinished:
		return "saw no upgrade finish"
	case h.kind == MoreRunsFail:
		return "was a failure, in one case or another,"
	case h.unexcused:
		return "failed with no excuse"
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
			return neverBegan(run) || len(run.Kept.upgrades) > 0, !run.Kept.finished()
		})
		h.failed[i] = slices.ContainsFunc(s.runs, func(run *Run) bool {
			return len(run.Kept.upgrades) > 0 && !run.Kept.finished()
		})
	}
	return h
}

func neverBegan(run *Run) bool {
	return run.Kept.wantsUpgrade && len(run.Kept.upgrades) == 0 && !run.noUpgrade
}

// failing is the history of the runs' verdicts. Failures that are spread over many
// cases would show in no case's own.
func failing(strata []*stratum) *history {
	h := newHistory(Key{Rule: verdictRule}, MoreRunsFail, len(strata))
	h.blocking = true
	couldFail := func(c Cell) bool { return c.Case().Blocking && c.Case().judged() }
	for i, s := range strata {
		h.tables[i] = s.count(func(run *Run) (counts, hit bool) {
			return slices.ContainsFunc(run.Kept.Cells, couldFail), run.Kept.Outcome == result.Fail
		})
	}
	return h
}

// allHistories has every question that is asked of rates. One that would only repeat
// another is left out, since each costs the others some power.
func allHistories(strata []*stratum) []*history {
	var all []*history
	runs, repeatsACase := failing(strata), false
	failures := caseHistories(strata, true)
	for i, findings := range caseHistories(strata, false) {
		all = append(all, findings)
		if !slices.Equal(findings.tables, failures[i].tables) {
			all = append(all, failures[i])
		}
		repeatsACase = repeatsACase || failures[i].blocking && slices.Equal(failures[i].tables, runs.tables)
	}
	if !repeatsACase {
		all = append(all, runs)
	}
	return append(all, finishing(strata))
}

// caseHistories returns those of the cases that were ever judged, in order.
func caseHistories(strata []*stratum, unexcused bool) []*history {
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
					h.unexcused, byKey[c.Key] = unexcused, h
				}
				h.tables[i].add(run.Baseline, c.Counted == result.Fail || c.violated() && !unexcused)
				if !run.Baseline {
					h.blocking = h.blocking || c.Blocking
					h.failed[i] = h.failed[i] || c.Counted == result.Fail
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
		if t.hasBothSides() {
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
			regressions = append(regressions,
				Regression{Key: q.Key, Kind: q.kind, Blocking: q.blocking, Detail: detail, P: p})
		}
	}
	// That more runs fail is no news beside a case that fails more often.
	if slices.ContainsFunc(regressions, func(g Regression) bool { return g.Blocking && g.Kind == FailsMore }) {
		regressions = slices.DeleteFunc(regressions, func(g Regression) bool { return g.Kind == MoreRunsFail })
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
	return fmt.Sprintf("%d of %s (%s)", hits, text.Count(runs, "run"), Percent(float64(hits)/float64(max(runs, 1))))
}

func chance(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}
