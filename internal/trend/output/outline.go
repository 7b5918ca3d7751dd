// Package output writes a trend for its readers.
package output

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// How many rows a summary shows. The JSON has the rest.
const (
	casesShown     = 30
	turnsShown     = 40
	obstaclesShown = 10
	groupsShown    = 200
	skippedShown   = 5
	namesShown     = 3
)

// table is a titled part of a summary, as printable text. A list has no header.
type table struct {
	Title  string
	Header []string
	Rows   [][]string
	// More counts the rows that were left out.
	More int
}

func (t table) first(rows int) table {
	if len(t.Rows) > rows {
		t.Rows, t.More = t.Rows[:rows], t.More+len(t.Rows)-rows
	}
	return t
}

// tables are the parts of a summary that have anything to show.
func tables(r *trend.Report) []table {
	return filled(regressionsTable(r), notesTable(r), groupsTable(r).first(groupsShown),
		casesTable(r).first(casesShown), turnsTable(r).first(turnsShown), obstaclesTable(r).first(obstaclesShown),
		skippedTable(r.Skipped))
}

func filled(tables ...table) []table {
	return slices.DeleteFunc(tables, func(t table) bool { return len(t.Rows) == 0 })
}

// onlySumsUp reports whether there is no verdict to colour.
func onlySumsUp(r *trend.Report) bool { return r.Baseline == nil && r.Verdict == result.Pass }

// headline holds no outside text.
func headline(r *trend.Report) string {
	blocking := len(slices.DeleteFunc(slices.Clone(r.Regressions), func(g trend.Regression) bool {
		return !g.Blocking
	}))
	switch {
	case blocking == 0 && r.Panicked():
		return "INCONCLUSIVE: a rule panicked"
	case r.Runs == 0:
		return "INCONCLUSIVE: no run could be judged"
	case r.Baseline == nil:
		return "Trend of " + text.Count(r.Runs, "run")
	case blocking > 0:
		return "FAIL: " + text.Count(blocking, "regression")
	case r.TooFew != nil:
		return "INCONCLUSIVE: too few runs to tell"
	case len(r.Regressions) > 0:
		return "PASS: no blocking regression"
	}
	return "PASS: no regression"
}

func facts(r *trend.Report) []string {
	var lines []string
	if r.TooFew != nil {
		lines = append(lines, "There are too few: "+r.TooFew.Detail)
	}
	if r.Runs > 0 {
		lines = append(lines, runs(&r.Tally), upgrades(r.Upgrades))
	}
	if r.Baseline != nil {
		lines = append(lines, "Baseline of "+runs(r.Baseline))
	}
	if len(r.Operators) > 0 {
		lines = append(lines, failsMost(r.Operators))
	}
	return lines
}

func runs(t *trend.Tally) string {
	if t.Runs == 0 {
		return "0 runs"
	}
	when := "on " + day(t.From)
	if day(t.From) != day(t.To) {
		when = "from " + day(t.From) + " to " + day(t.To)
	}
	return fmt.Sprintf("%s %s: %d pass, %d fail, %d inconclusive",
		text.Count(t.Runs, "run"), when, t.Verdicts.Pass, t.Verdicts.Fail, t.Verdicts.Inconclusive)
}

func upgrades(u trend.Upgrades) string {
	line := fmt.Sprintf("%s: %d finished, %d never finished",
		text.Count(u.Started, "upgrade"), u.Finished, u.NeverFinished)
	if u.Superseded > 0 {
		line += fmt.Sprintf(", %d superseded", u.Superseded)
	}
	if u.RunsWithout > 0 {
		line += "; " + text.Count(u.RunsWithout, "run") + " with no upgrade"
	}
	return line
}

func failsMost(operators []trend.OperatorTally) string {
	worst := operators[0]
	line := fmt.Sprintf("%s fails most: in %d of %s", worst.Operator, worst.Failed, text.Count(worst.Judged, "run"))
	var next []string
	for _, o := range operators[1:] {
		next = append(next, fmt.Sprintf("%s (%d of %d)", o.Operator, o.Failed, o.Judged))
	}
	if len(next) > 0 {
		line += "; then " + text.List(next, namesShown)
	}
	return line
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func caseName(key trend.Key, blocking bool) string {
	if blocking {
		return key.String()
	}
	return key.String() + " (informing)"
}

func regressionsTable(r *trend.Report) table {
	t := table{Title: "Regressions"}
	for _, g := range r.Regressions {
		t.Rows = append(t.Rows, []string{caseName(g.Key, g.Blocking) + " " + g.Detail})
	}
	return t
}

func notesTable(r *trend.Report) table {
	t := table{Title: "Notes"}
	for _, note := range r.Notes {
		t.Rows = append(t.Rows, []string{note})
	}
	return t
}

func casesTable(r *trend.Report) table {
	t := table{
		Title:  "Cases that failed or were excused",
		Header: []string{"Case", "Judged", "Failed", "Excused", "Rate (95%)", "First", "Last", "Commonest reasons"},
	}
	for i := range r.Cases {
		c := &r.Cases[i]
		if c.Violated() > 0 {
			t.Rows = append(t.Rows, []string{
				caseName(c.Key, c.Blocking), strconv.Itoa(c.Judged), strconv.Itoa(c.Failed), strconv.Itoa(c.Excused),
				rate(c.Rate), day(c.FirstSeen), day(c.LastSeen), reasons(c),
			})
		}
	}
	return t
}

func rate(r *trend.Rate) string {
	return fmt.Sprintf("%s (%s to %s)", trend.Percent(r.Estimate), trend.Percent(r.Low), trend.Percent(r.High))
}

func reasons(c *trend.CaseTally) string {
	var counted []string
	for _, r := range c.Reasons {
		counted = append(counted, fmt.Sprintf("%s (%d)", r.Reason, r.Runs))
	}
	return strings.Join(counted, ", ")
}

func turnsTable(r *trend.Report) table {
	t := table{
		Title: "Durations", Header: []string{"Of", "Timed", "Median", "95th", "Longest", "Limit", "Longest/limit"},
	}
	add := func(name string, d trend.Durations) {
		if d.Timed > 0 {
			t.Rows = append(t.Rows, append([]string{name}, durations(d)...))
		}
	}
	add("whole upgrade", r.Upgrades.Durations)
	add("control plane", r.Upgrades.ControlPlane)
	add("slowest node", r.SlowestNodes)
	for _, turn := range r.Turns {
		add(turn.Operator, turn.Durations)
	}
	return t
}

func durations(d trend.Durations) []string {
	cells := []string{
		strconv.Itoa(d.Timed), trend.Seconds(d.P50Seconds), trend.Seconds(d.P95Seconds), trend.Seconds(d.MaxSeconds),
	}
	if d.LimitSeconds == 0 {
		return append(cells, "", "")
	}
	return append(cells, trend.Seconds(d.LimitSeconds), trend.Percent(d.ShareOfLimit()))
}

func obstaclesTable(r *trend.Report) table {
	t := table{Title: "Commonest obstacles", Header: []string{"Runs", "Kind", "Name", "Reason"}}
	for _, o := range r.Obstacles {
		t.Rows = append(t.Rows, []string{strconv.Itoa(o.Runs), string(o.Kind), o.Name, o.Reason})
	}
	return t
}

func groupsTable(r *trend.Report) table {
	t := table{
		Title: "By " + r.By,
		Header: []string{
			"Name", "Runs", "Failed", "Never finished", "Median upgrade", "Latest", "Fails most", "Held up most by",
		},
	}
	for i := range r.Groups {
		g := &r.Groups[i]
		var name, median, obstacle string
		if r.By == "cluster" && g.Latest.Name != "" {
			name = " (" + g.Latest.Name + ")"
		}
		if g.Upgrades.Timed > 0 {
			median = trend.Seconds(g.Upgrades.P50Seconds)
		}
		if len(g.Obstacles) > 0 {
			obstacle = string(g.Obstacles[0].Kind) + " " + g.Obstacles[0].Name
		}
		t.Rows = append(t.Rows, []string{
			g.Name + name, strconv.Itoa(g.Runs), strconv.Itoa(g.Verdicts.Fail), strconv.Itoa(g.Upgrades.NeverFinished),
			median, string(g.Latest.Verdict), failing(g.Cases), obstacle,
		})
	}
	return t
}

func failing(cases []trend.CaseTally) string {
	var names []string
	for i := range cases {
		if c := &cases[i]; c.Blocking && c.Failed > 0 {
			names = append(names, fmt.Sprintf("%s %d of %d", c.Key, c.Failed, c.Judged))
		}
	}
	return text.List(names, 2)
}

// skippedTable counts each kind, and shows a few of each.
func skippedTable(skipped []trend.Skipped) table {
	var t table
	var counts []string
	for _, kind := range []trend.SkipKind{trend.RulePanicked, trend.Broken, trend.NothingToJudge, trend.Duplicate} {
		some := slices.DeleteFunc(slices.Clone(skipped), func(s trend.Skipped) bool { return s.Kind != kind })
		if len(some) > 0 {
			counts = append(counts, fmt.Sprintf("%s: %d", kind, len(some)))
		}
		for _, s := range some[:min(len(some), skippedShown)] {
			t.Rows = append(t.Rows, []string{s.Input + ": " + s.Why})
		}
	}
	t.Title = "Skipped " + text.Count(len(skipped), "input") + " (" + strings.Join(counts, ", ") + ")"
	t.More = len(skipped) - len(t.Rows)
	return t
}

// label is what people know a run by.
func label(run *trend.Run) string { return cmp.Or(run.Name, run.Input) }
