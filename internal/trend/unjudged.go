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

// weighCases does the same for the cases that failed runs could not judge. Such a run has its
// verdict, so a failure that every night has would otherwise hide how little else was seen.
func (u *Unjudged) weighCases(strata []*stratum, others family) {
	lost := lostCases(strata)
	for _, h := range caseHistories(strata, true) {
		if lost[h.Key] == nil || u.Detail != "" {
			continue
		}
		var t table
		for i := range strata {
			t = t.plus(lost[h.Key][i]).plus(table{runs: h.tables[i].runs, baselineRuns: h.tables[i].baselineRuns})
		}
		losesMore := t.hits*t.baselineRuns > t.baselineHits*t.runs
		if losesMore && wouldStandOut(newTest(withLost(h.tables, lost[h.Key], table{})), others) {
			u.Detail = fmt.Sprintf("%s could not be judged in %s, which failed another case, against %s in the baseline; "+
				"had it failed there, that would be a regression",
				h.Key, share(t.hits, t.runs), share(t.baselineHits, t.baselineRuns))
		}
	}
}

// lostCases has a table for each stratum, of the failed runs in which a blocking case was inconclusive.
func lostCases(strata []*stratum) map[Key][]table {
	lost := map[Key][]table{}
	for i, s := range strata {
		for _, run := range slices.Concat(s.runs, s.baseline) {
			if run.Kept.Outcome != result.Fail {
				continue
			}
			for _, cell := range run.Kept.Cells {
				c := cell.Case()
				if c.Operator == "" || !c.Blocking || c.Outcome != result.Inconclusive || c.judged() || c.unreached {
					continue
				}
				if lost[c.Key] == nil {
					lost[c.Key] = make([]table, len(strata))
				}
				lost[c.Key][i].add(run.Baseline, true)
			}
		}
	}
	return lost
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
