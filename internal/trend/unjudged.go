package trend

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Unjudged counts the runs that should have been judged and were not: they could not be
// read, or were inconclusive. Of and BaselineOf count them together with those that were.
type Unjudged struct {
	Runs         int `json:"runs"`
	Of           int `json:"of"`
	BaselineRuns int `json:"baselineRuns"`
	BaselineOf   int `json:"baselineOf"`
	// Detail is set if they could have changed the verdict.
	Detail string `json:"detail,omitempty"`
}

// isUnjudged leaves out the log of a job that had no upgrade to judge.
func isUnjudged(run *Run) bool { return run.Kept.Outcome == result.Inconclusive && !run.noUpgrade }

// unread is a table in which every run that could not be read is a hit.
func unread(skipped []Skipped) table {
	var t table
	for _, s := range skipped {
		for range s.Unjudged {
			t.add(s.Baseline, true)
		}
	}
	return t
}

func countUnjudged(runs []*Run, skipped []Skipped) Unjudged {
	t := unread(skipped)
	for _, run := range runs {
		if !run.noUpgrade {
			t.add(run.Baseline, isUnjudged(run))
		}
	}
	return Unjudged{Runs: t.hits, Of: t.runs, BaselineRuns: t.baselineHits, BaselineOf: t.baselineRuns}
}

// weigh sets Detail if there would be a regression had every unjudged run failed in one case.
// The baseline's are taken to have failed too, so that a job which always loses some runs can pass.
func (u *Unjudged) weigh(strata []*stratum, skipped []Skipped, others family) {
	if len(strata) == 0 || u.Runs*u.BaselineOf <= u.BaselineRuns*u.Of {
		return
	}
	judged, lost := make([]*stratum, len(strata)), make([]table, len(strata))
	for i, s := range strata {
		without := func(runs []*Run) []*Run { return slices.DeleteFunc(slices.Clone(runs), isUnjudged) }
		judged[i] = &stratum{s.name, without(s.runs), without(s.baseline)}
		lost[i] = s.count(func(run *Run) (counts, hit bool) { return isUnjudged(run), true })
	}
	unplaced := unread(skipped)
	couldRegress := func(h *history) bool {
		return h.blocking && wouldStandOut(newTest(withLost(h.tables, lost, unplaced)), others)
	}
	if slices.ContainsFunc(allHistories(judged), couldRegress) {
		u.Detail = fmt.Sprintf("%s could not be judged, against %s in the baseline; "+
			"had they failed, that would be a regression", share(u.Runs, u.Of), share(u.BaselineRuns, u.BaselineOf))
	}
}

// withLost adds lost runs to their strata's tables. Those of no known kind of cluster, or of
// one that only one side has, go to the stratum with the most runs to compare.
func withLost(tables, lost []table, unplaced table) []table {
	tables = slices.Clone(tables)
	largest := 0
	for i := range tables {
		if sum := tables[i].plus(lost[i]); sum.hasBothSides() {
			tables[i] = sum
		} else {
			unplaced = unplaced.plus(lost[i])
		}
		if tables[i].hasBothSides() && (!tables[largest].hasBothSides() || tables[i].runs > tables[largest].runs) {
			largest = i
		}
	}
	tables[largest] = tables[largest].plus(unplaced)
	return tables
}
