package trend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
)

// An operator is materially slower if its median turn grew by both of these.
const (
	materialRatio   = 1.2
	materialSeconds = 60
)

// timings are one operator's turns in one stratum: the longest of each run, since
// the hops of one run are not independent.
type timings struct{ runs, baseline []float64 }

// compareDurations finds the operators whose turns have grown longer. Runs are
// compared only within a stratum, and the tests are corrected as one family, since
// among thirty operators one looks slower by chance. A slowdown must be material too.
func compareDurations(strata []*stratum) []Regression {
	byOperator := map[string][]timings{}
	for i, s := range strata {
		for _, run := range slices.Concat(s.runs, s.baseline) {
			for operator, seconds := range run.Kept.LongestTurns() {
				if byOperator[operator] == nil {
					byOperator[operator] = make([]timings, len(strata))
				}
				t := &byOperator[operator][i]
				if run.Baseline {
					t.baseline = append(t.baseline, seconds)
				} else {
					t.runs = append(t.runs, seconds)
				}
			}
		}
	}
	var questions []slowdown
	var tests family
	for _, operator := range slices.Sorted(maps.Keys(byOperator)) {
		all := byOperator[operator]
		for _, s := range scopes(strata, tablesOf(all, timings.sizes)) {
			picked := within(s, all)
			for _, t := range slownessTests(picked) {
				questions, tests = append(questions, slowdown{operator, s.where, picked}), append(tests, t)
			}
		}
	}
	var regressions []Regression
	for i, t := range tests {
		if t.p() > alpha {
			continue
		}
		q, p := questions[i], tests.corrected(t.p())
		now, before := medians(q.strata)
		if p <= alpha && now >= before*materialRatio && now >= before+materialSeconds {
			detail := fmt.Sprintf("is slower%s: a median turn of %s in %d runs, against %s in %d of the baseline (%s)",
				q.where, Seconds(now), t.runs, Seconds(before), t.baselineRuns, chance(p))
			regressions = append(regressions, Regression{
				Key: Key{timeLimitRule, q.operator}, Kind: Slower, Blocking: true, Detail: detail, P: p,
			})
		}
	}
	return surestOfEach(regressions)
}

// slowdown is what one test asks about.
type slowdown struct {
	operator, where string
	strata          []timings
}

// slownessTests are Mood's quantile tests: exact at any size, with no distribution assumed,
// and not swayed by one freak turn. The first cuts where a clean shift would, and so needs the
// fewest runs. The second cuts at the median, for a baseline whose own slow days fill the top.
func slownessTests(strata []timings) []test {
	top := tablesOf(strata, func(t timings) table { return t.slowest(len(t.runs)) })
	half := tablesOf(strata, func(t timings) table { return t.slowest((len(t.runs) + len(t.baseline)) / 2) })
	if slices.Equal(top, half) {
		return []test{newTest(top)}
	}
	return []test{newTest(top), newTest(half)}
}

func tablesOf(strata []timings, count func(timings) table) []table {
	tables := make([]table, len(strata))
	for i, t := range strata {
		tables[i] = count(t)
	}
	return tables
}

func (t timings) sizes() table { return table{runs: len(t.runs), baselineRuns: len(t.baseline)} }

// slowest calls so many of the slowest turns hits, or as near as ties allow.
func (t timings) slowest(hits int) table {
	all := slices.Sorted(slices.Values(slices.Concat(t.runs, t.baseline)))
	cut := all[len(all)-hits]
	with := t.count(func(seconds float64) bool { return seconds >= cut })
	without := t.count(func(seconds float64) bool { return seconds > cut })
	most, fewest := with.hits+with.baselineHits, without.hits+without.baselineHits
	// A cut that has every turn on one side shows nothing.
	if fewest == 0 || (most < len(all) && most-hits <= hits-fewest) {
		return with
	}
	return without
}

func (t timings) count(isHit func(seconds float64) bool) table {
	var counted table
	for _, seconds := range t.runs {
		counted.add(false, isHit(seconds))
	}
	for _, seconds := range t.baseline {
		counted.add(true, isHit(seconds))
	}
	return counted
}

// medians returns the median turn now and in the baseline. Each stratum weighs as
// much in both, so that a different mix of platforms is no slowdown.
func medians(strata []timings) (now, before float64) {
	var runs float64
	for _, t := range strata {
		weight := float64(len(t.runs))
		now, before, runs = now+weight*median(t.runs), before+weight*median(t.baseline), runs+weight
	}
	return now / runs, before / runs
}

// LongestTurns returns each operator's longest turn, in seconds.
func (s *Summary) LongestTurns() map[string]float64 {
	longest := make(map[string]float64, len(s.Turns))
	for _, turn := range s.Turns {
		longest[turn.Operator] = max(longest[turn.Operator], turn.Seconds)
	}
	return longest
}

// slowestRuns has the runs in which the operator was timed, the slowest first.
func slowestRuns(runs []*Run, operator string) []Sighting {
	all := sightings(runs, func(run *Run) *Finding {
		if seconds, timed := run.Kept.LongestTurns()[operator]; timed {
			return &Finding{What: "its turn went on", Seconds: seconds, Address: describe.AddressPart(operator)}
		}
		return nil
	})
	slices.SortStableFunc(all, func(a, b Sighting) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return all
}
