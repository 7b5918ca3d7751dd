package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// roomyColumns is the most columns that are drawn with gaps between them.
const roomyColumns = 150

// grid is cases by runs. Each row is a picture in which a run is one unit wide.
type grid struct {
	Rows []gridRow
	// Columns counts the runs, and Baseline those of them that are the baseline's.
	Columns, Baseline int
	Roomy             bool
	// First and Last are the days on which the runs outside the baseline began.
	First, Last string
	// Quiet counts the cases that have no row since they never failed, and More the others.
	Quiet, More int
}

type gridRow struct {
	Name, Count string
	Regressed   bool
	Marks       []mark
}

// mark is all the cells of a row that have one outcome, as an SVG path.
type mark struct {
	Outcome result.Outcome
	Path    string
}

func newGrid(r *trend.Report, runs []*trend.Run) grid {
	g := grid{Columns: len(runs), Roomy: len(runs) <= roomyColumns}
	cases := slices.DeleteFunc(slices.Clone(r.Cases), func(c trend.CaseTally) bool { return c.Violated() == 0 })
	regressed := func(c trend.CaseTally) bool { return hasRegressed(r, c.Key, trend.FailsMore) }
	cases = regressedFirst(cases, regressed)
	g.Quiet, g.More = len(r.Cases)-len(cases), max(0, len(cases)-casesDrawn)
	cases = cases[:len(cases)-g.More]

	outcomes := map[trend.Key][]result.Outcome{}
	for i := range cases {
		outcomes[cases[i].Key] = make([]result.Outcome, len(runs))
	}
	verdicts := make([]result.Outcome, len(runs))
	for i, run := range runs {
		verdicts[i] = run.Verdict
		for _, cell := range run.Kept.Cells {
			if c := cell.Case(); outcomes[c.Key] != nil {
				outcomes[c.Key][i] = c.Outcome
			}
		}
		if run.Baseline {
			g.Baseline++
		}
	}
	if g.Baseline < len(runs) {
		g.First, g.Last = day(runs[g.Baseline].From), day(runs[len(runs)-1].From)
	}
	g.Rows = []gridRow{{
		Name: "Verdict", Count: fmt.Sprintf("%d of %d", r.Verdicts.Fail, r.Runs), Marks: marks(verdicts),
	}}
	for _, c := range cases {
		g.Rows = append(g.Rows, gridRow{
			Name: caseName(c.Key, c.Blocking), Count: fmt.Sprintf("%d of %d", c.Violated(), c.Judged),
			Regressed: regressed(c), Marks: marks(outcomes[c.Key]),
		})
	}
	return g
}

func hasRegressed(r *trend.Report, key trend.Key, kind trend.RegressionKind) bool {
	return slices.ContainsFunc(r.Regressions, func(g trend.Regression) bool { return g.Key == key && g.Kind == kind })
}

func regressedFirst[T any](rows []T, regressed func(T) bool) []T {
	var first, rest []T
	for _, row := range rows {
		if regressed(row) {
			first = append(first, row)
		} else {
			rest = append(rest, row)
		}
	}
	return append(first, rest...)
}

// marks draws each stretch of one outcome as a horizontal line, whose thickness the style sets.
func marks(outcomes []result.Outcome) []mark {
	var all []mark
	for _, outcome := range []result.Outcome{result.Pass, result.Inconclusive, result.Excused, result.Fail} {
		var path strings.Builder
		for from := 0; from < len(outcomes); {
			to := from + 1
			for to < len(outcomes) && outcomes[to] == outcomes[from] {
				to++
			}
			if outcomes[from] == outcome {
				fmt.Fprintf(&path, "M%d 10H%d", from, to)
			}
			from = to
		}
		if path.Len() > 0 {
			all = append(all, mark{outcome, path.String()})
		}
	}
	return all
}
