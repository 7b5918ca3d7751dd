package trend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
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
	FailsMore RegressionKind = "rate"
	Slower    RegressionKind = "duration"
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

// compareRates returns the cases that fail more often, and the tests of all cases.
func compareRates(strata []*stratum) ([]Regression, family) {
	tables, blocking := map[Key][]table{}, map[Key]bool{}
	for i, s := range strata {
		for _, run := range slices.Concat(s.runs, s.baseline) {
			for _, cell := range run.Kept.Cells {
				c := cell.Case()
				if !c.judged() {
					continue
				}
				if tables[c.Key] == nil {
					tables[c.Key] = make([]table, len(strata))
				}
				tables[c.Key][i].add(run.Baseline, c.violated())
				if c.Blocking && !run.Baseline {
					blocking[c.Key] = true
				}
			}
		}
	}
	keys := slices.SortedFunc(maps.Keys(tables), compareKeys)
	var tests family
	for _, key := range keys {
		tests = append(tests, newTest(tables[key]))
	}
	var regressions []Regression
	for i, t := range tests {
		if p := tests.corrected(t.p()); p <= alpha {
			detail := fmt.Sprintf("failed or was excused in %s, against %s in the baseline (%s)",
				share(t.hits, t.runs), share(t.baselineHits, t.baselineRuns), chance(p))
			regressions = append(regressions, Regression{keys[i], FailsMore, blocking[keys[i]], detail, p})
		}
	}
	return regressions, tests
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
