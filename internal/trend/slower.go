package trend

import (
	"fmt"
	"maps"
	"slices"
)

// An operator is materially slower if its median turn grew by both of these.
const (
	materialRatio   = 1.2
	materialSeconds = 60
)

// timings are one operator's turns in one stratum: the longest of each run, since
// the hops of one run are not independent.
type timings struct{ runs, baseline []float64 }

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
	operators := slices.Sorted(maps.Keys(byOperator))
	var tests family
	for _, operator := range operators {
		byOperator[operator] = slices.DeleteFunc(byOperator[operator], func(t timings) bool {
			return len(t.runs) == 0 || len(t.baseline) == 0
		})
		var tables []table
		for _, t := range byOperator[operator] {
			tables = append(tables, t.slowest())
		}
		tests = append(tests, newTest(tables))
	}
	var regressions []Regression
	for i, t := range tests {
		p := tests.corrected(t.p())
		if p > alpha {
			continue
		}
		now, before := medians(byOperator[operators[i]])
		if now >= before*materialRatio && now >= before+materialSeconds {
			detail := fmt.Sprintf("is slower: a median turn of %s in %d runs, against %s in %d of the baseline (%s)",
				Seconds(now), t.runs, Seconds(before), t.baselineRuns, chance(p))
			regressions = append(regressions, Regression{Key{timeLimitRule, operators[i]}, Slower, true, detail, p})
		}
	}
	return regressions
}

// slowest calls the slowest turns hits, as many as there are runs outside the
// baseline, or as near as ties allow. This is Mood's quantile test: it is exact at
// any size, assumes no distribution, and one freak turn cannot sway it.
func (t timings) slowest() table {
	all := slices.Sorted(slices.Values(slices.Concat(t.runs, t.baseline)))
	cut := all[len(t.baseline)]
	with := t.count(func(seconds float64) bool { return seconds >= cut })
	without := t.count(func(seconds float64) bool { return seconds > cut })
	if with.hits+with.baselineHits-len(t.runs) <= len(t.runs)-without.hits-without.baselineHits {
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
