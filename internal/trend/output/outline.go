// Package output writes a trend for its readers. Text, Markdown and the page show
// the same sections, and differ in how much room they have.
package output

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/outline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const namesShown = 3

// room is how much a summary shows. The JSON has the rest.
type room struct {
	// runs is for each blocking case, and informingRuns for each other.
	runs, informingRuns int
	// entries is for each section, and skipped for each kind of skipped input.
	entries, skipped int
	// quietGroups is for those in which every run passed. The others are all shown.
	quietGroups int
}

// decisions are the sections that someone has to act on.
func (m room) decisions(r *trend.Report) []outline.Section {
	regressions := outline.Section{Title: "Regressions", Outcome: result.Fail}
	for i := range r.Regressions {
		g := &r.Regressions[i]
		e := m.caseEntry(g.Key, g.Blocking, g.Detail, g.Runs)
		e.Details = []string{"owner: " + g.Owner}
		regressions.Entries = append(regressions.Entries, e)
	}
	news := outline.Section{Title: "New since the baseline", Outcome: result.Inconclusive}
	for _, n := range r.New {
		e := m.caseEntry(n.Key, n.Blocking, n.Detail, nil)
		if !hasRegressed(r, n.Key, trend.FailsMore) {
			e = m.caseEntry(n.Key, n.Blocking, n.Detail, r.Case(n.Key).Runs)
			e.Details = []string{"owner: " + n.Owner}
		}
		news.Entries = append(news.Entries, e)
	}
	unfinished := outline.Section{Title: "Never finished", Outcome: result.Inconclusive}
	if len(r.Unfinished) > 0 && !hasRegressed(r, finishing, trend.Unfinished) {
		e := outline.Entry{Text: text.Count(len(r.Unfinished), "run") + ", each with its root obstacle"}
		e.Runs, e.MoreRuns = firstRuns(r.Unfinished, m.runs)
		unfinished.Entries = []outline.Entry{e}
	}
	sections := []outline.Section{regressions, news.First(m.entries), unfinished, m.groups(r)}
	if skipsDecide(r) {
		return slices.Insert(sections, 1, m.skips(r.Skipped), m.inconclusive(r))
	}
	return sections
}

// background are the sections that come last.
func (m room) background(r *trend.Report) []outline.Section {
	obstacles := outline.Section{Title: "Commonest obstacles", Header: []string{"Name", "Kind", "Runs", "Reason"}}
	for _, o := range r.Obstacles {
		obstacles.Rows = append(obstacles.Rows, []string{o.Name, string(o.Kind), strconv.Itoa(o.Runs), o.Reason})
	}
	notes := outline.Section{Title: "Notes"}
	for _, note := range r.Notes {
		notes.Entries = append(notes.Entries, outline.Entry{Text: note})
	}
	if skipsDecide(r) {
		return []outline.Section{probes(r), obstacles, notes}
	}
	return []outline.Section{probes(r), obstacles, notes, m.inconclusive(r), m.skips(r.Skipped)}
}

func skipsDecide(r *trend.Report) bool { return r.Verdict == result.Inconclusive }

// The keys under which it is reported that fewer upgrades finish, and that more runs fail.
var finishing, verdicts = trend.Key{Rule: "coverage"}, trend.Key{Rule: "verdict"}

func hasRegressed(r *trend.Report, key trend.Key, kind trend.RegressionKind) bool {
	return slices.ContainsFunc(r.Regressions, func(g trend.Regression) bool { return g.Key == key && g.Kind == kind })
}

func caseName(key trend.Key, blocking bool) string {
	if blocking {
		return key.String()
	}
	return key.String() + " (informing)"
}

func (m room) caseEntry(key trend.Key, blocking bool, words string, runs []trend.Sighting) outline.Entry {
	e := outline.Entry{Subject: caseName(key, blocking), Text: words}
	shown := m.informingRuns
	if blocking {
		shown = m.runs
	}
	e.Runs, e.MoreRuns = firstRuns(runs, shown)
	return e
}

func firstRuns(all []trend.Sighting, most int) (runs []outline.Run, more int) {
	for _, s := range all[:min(len(all), most)] {
		run := outline.Run{
			Name: cmp.Or(s.Name, s.Input), Text: s.String(), URL: describe.Link(s.URL), Page: s.Page, Fragment: s.Address,
		}
		if s.Outcome == result.Excused {
			run.Text = "excused: " + run.Text
		}
		runs = append(runs, run)
	}
	return runs, len(all) - len(runs)
}

// failures says why each case failed, unless a section above it has.
func (m room) failures(r *trend.Report) outline.Section {
	s := outline.Section{Title: "Why they failed"}
	for i := range r.Cases {
		c := &r.Cases[i]
		isNew := slices.ContainsFunc(r.New[:min(len(r.New), m.entries)], func(n trend.News) bool { return n.Key == c.Key })
		if c.Failed > 0 && !isNew && !hasRegressed(r, c.Key, trend.FailsMore) {
			words := "failed in " + text.Count(c.Failed, "run")
			s.Entries = append(s.Entries, m.caseEntry(c.Key, c.Blocking, words, c.Runs[:c.Failed]))
		}
	}
	return s.First(m.entries)
}

// inconclusive has the runs that finished, and yet could not be judged.
func (m room) inconclusive(r *trend.Report) outline.Section {
	s := outline.Section{Title: "Inconclusive runs"}
	if len(r.Inconclusive) > 0 {
		e := outline.Entry{Text: text.Count(len(r.Inconclusive), "run") + " in which too little was seen"}
		e.Runs, e.MoreRuns = firstRuns(r.Inconclusive, m.runs)
		s.Entries = []outline.Entry{e}
	}
	return s
}

func casesTable(r *trend.Report) outline.Section {
	t := outline.Section{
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

func (m room) groups(r *trend.Report) outline.Section {
	s := outline.Section{
		Title:  "By " + r.By,
		Header: []string{"Name", "Runs", "Failed", "Never finished", "Median upgrade", "Latest", "Cause"},
	}
	troubled := 0
	for i := range r.Groups {
		g := &r.Groups[i]
		name, median, cause := g.Name, "", ""
		if r.By == "cluster" && g.Latest.Name != "" {
			name = g.Latest.Name + " (" + g.Name + ")"
		}
		if g.Upgrades.Timed > 0 {
			median = trend.Seconds(g.Upgrades.P50Seconds)
		}
		if g.Cause != nil {
			troubled, cause = i+1, g.Cause.String()
		}
		if failing := failing(g.Cases); len(failing) > 1 {
			cause += "; fails most: " + text.List(failing, 2)
		}
		s.Rows = append(s.Rows, []string{
			name, strconv.Itoa(g.Runs), strconv.Itoa(g.Verdicts.Fail), strconv.Itoa(g.Upgrades.NeverFinished),
			median, string(g.Latest.Verdict), cause,
		})
	}
	return s.First(troubled + m.quietGroups)
}

func failing(cases []trend.CaseTally) []string {
	var names []string
	for i := range cases {
		if c := &cases[i]; c.Blocking && c.Failed > 0 {
			names = append(names, fmt.Sprintf("%s %d of %d", c.Key, c.Failed, c.Judged))
		}
	}
	return names
}

var skipKinds = []trend.SkipKind{
	trend.RulePanicked, trend.Aggregated, trend.Broken, trend.NothingToJudge, trend.Duplicate,
}

// skips counts each kind of skipped input, and lists as many of each as there is room for.
func (m room) skips(skipped []trend.Skipped) outline.Section {
	var s outline.Section
	var counts []string
	for _, kind := range skipKinds {
		some := slices.DeleteFunc(slices.Clone(skipped), func(s trend.Skipped) bool { return s.Kind != kind })
		if len(some) > 0 {
			counts = append(counts, fmt.Sprintf("%s: %d", kind, len(some)))
		}
		for _, one := range some[:min(len(some), m.skipped)] {
			e := outline.Entry{Text: one.Input + ": " + one.Why}
			if one.Baseline {
				e.Text = "in the baseline, " + e.Text
			}
			if len(one.Runs) > 0 {
				e.Details = []string{files.TrendCommand(one.Runs)}
			}
			s.Entries = append(s.Entries, e)
		}
	}
	s.Title = "Skipped " + text.Count(len(skipped), "input") + " (" + strings.Join(counts, ", ") + ")"
	s.More = len(skipped) - len(s.Entries)
	return s
}
