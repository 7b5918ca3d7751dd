package trend

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// TooFew says how many runs that could tell there are, and about how many it would take.
type TooFew struct {
	Runs           int    `json:"runs"`
	BaselineRuns   int    `json:"baselineRuns"`
	RunsNeeded     int    `json:"runsNeeded"`
	BaselineNeeded int    `json:"baselineRunsNeeded"`
	Detail         string `json:"detail"`
}

// tooFew returns nil if finding no regression means something: there are enough
// runs to find a case that never failed in the baseline and now fails in half of them.
func tooFew(strata []*stratum, others family) *TooFew {
	var tables []table
	var few TooFew
	for _, s := range strata {
		t := s.count(func(run *Run) (counts, hit bool) { return couldTell(run), false })
		tables = append(tables, t)

		if t.hasBothSides() {
			few.Runs, few.BaselineRuns = few.Runs+t.runs, few.BaselineRuns+t.baselineRuns
		}
	}
	if wouldFind(tables, others) {
		return nil
	}
	if few.Runs == 0 {
		for _, t := range tables {
			few.Runs += t.runs
		}
	}
	few.RunsNeeded, few.BaselineNeeded = needed(few.Runs, few.BaselineRuns, others)
	few.Detail = fmt.Sprintf("%s that could tell, against %d of the same platform and topology in the baseline; "+
		"it would take about %d against %d",
		text.Count(few.Runs, "run"), few.BaselineRuns, few.RunsNeeded, few.BaselineNeeded)
	return &few
}

// soundBaseline is the fewest runs of one kind that a baseline should have.
const soundBaseline = 10

// unanswered returns nil unless a blocking case did badly where the baseline is too
// thin to call that old or new. Enough runs of other platforms say nothing about it.
func unanswered(strata []*stratum, cases []*history, others family) *TooFew {
	for _, h := range cases {
		for i, t := range h.tables {
			unmatched := h.failed[i] && t.baselineRuns == 0
			if !h.blocking || (!unmatched && !t.wantsBaseline(others)) {
				continue
			}
			few := TooFew{Runs: t.runs, BaselineRuns: t.baselineRuns}
			few.RunsNeeded, few.BaselineNeeded = needed(t.runs, t.baselineRuns, others)
			few.Detail = fmt.Sprintf("%s %s in %s on %s, and was judged in %s of that kind in the baseline; "+
				"it would take about %d against %d", h.Key, h.hitWords(), share(t.hits, t.runs), strata[i].name,
				text.Count(t.baselineRuns, "run"), few.RunsNeeded, few.BaselineNeeded)
			return &few
		}
	}
	return nil
}

// wantsBaseline reports whether half of the runs or more are hits, more than in the
// baseline, which is so small that even a spotless one would show no regression.
func (t table) wantsBaseline(others family) bool {
	if t.hits < leastHits || 2*t.hits < t.runs || t.baselineRuns >= max(t.runs, soundBaseline) {
		return false
	}
	if t.baselineHits > 0 && t.hits*t.baselineRuns <= t.baselineHits*t.runs {
		return false
	}
	t.baselineHits = 0
	return !wouldStandOut(newTest([]table{t}), others)
}

// wouldStandOut reports whether the test would be significant if it were made beside the others.
func wouldStandOut(t test, others family) bool { return t.p()+others.corrected(t.p()) <= alpha }

func couldTell(run *Run) bool {
	return run.Kept.Outcome != result.Inconclusive &&
		slices.ContainsFunc(run.Kept.Cells, func(c Cell) bool { return c.Case().judged() })
}

func wouldFind(tables []table, others family) bool {
	tables = slices.DeleteFunc(slices.Clone(tables), func(t table) bool { return t.baselineRuns == 0 })
	var runs, hits int
	for i := range tables {
		runs += tables[i].runs
		tables[i].hits = (runs+1)/2 - hits
		hits += tables[i].hits
	}
	return wouldStandOut(newTest(tables), others)
}

// needed adds to the smaller side until there are enough.
func needed(runs, baseline int, others family) (runsNeeded, baselineNeeded int) {
	for least := min(runs, baseline) + 1; ; least++ {
		t := table{runs: max(runs, least), baselineRuns: max(baseline, least)}
		if wouldFind([]table{t}, others) {
			return t.runs, t.baselineRuns
		}
	}
}
