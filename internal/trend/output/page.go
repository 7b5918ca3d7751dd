package output

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/markup"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

//go:embed assets
var assets embed.FS

// What the page draws at most, which keeps it to a few MB.
const (
	// runsDrawn holds for the baseline and for the other runs, each.
	runsDrawn   = 1000
	casesDrawn  = 100
	stripsDrawn = 100
)

// view is what the template shows.
type view struct {
	// Tone and Headline hold no outside text: Prow copies the title into its own page.
	Tone, Headline string
	Facts          []string
	Before, After  []table
	Grid           grid
	Strips         []strip
	Runs           []runView
	Compared       bool
	Cuts           []string
}

// runView is a column of the grid, and a row of the list of runs.
type runView struct {
	*trend.Run
	Number               int
	Label, When, Cluster string
	Failed               string
	// Link is the attribute that leads to the job's page, if there is one.
	Link template.HTMLAttr
}

// writePage writes one HTML file that needs no network.
func writePage(w io.Writer, r *trend.Report) error {
	layout, err := template.ParseFS(assets, "assets/page.html.tmpl", "assets/page.css.tmpl")
	if err != nil {
		return err
	}
	var html bytes.Buffer
	if err := layout.Execute(&html, newView(r)); err != nil {
		return fmt.Errorf("laying out the page: %w", err)
	}
	_, err = io.WriteString(w, markup.Guard(html.String()))
	return err
}

func newView(r *trend.Report) view {
	baseline, current := r.All[:len(r.All)-r.Runs], r.All[len(r.All)-r.Runs:]
	drawn := slices.Concat(baseline[max(0, len(baseline)-runsDrawn):], current[max(0, len(current)-runsDrawn):])
	v := view{
		Tone: string(r.Verdict), Headline: headline(r), Facts: facts(r), Compared: r.Baseline != nil,
		Before: filled(regressionsTable(r), notesTable(r), groupsTable(r).first(groupsShown)),
		After:  filled(casesTable(r).first(casesDrawn), obstaclesTable(r), skippedTable(r.Skipped)),
		Grid:   newGrid(r, drawn),
		Strips: newStrips(r, drawn),
	}
	if onlySumsUp(r) {
		v.Tone = "plain"
	}
	for i, run := range drawn {
		v.Runs = append(v.Runs, newRunView(i+1, run))
	}
	cut := func(count int, noun string) {
		if count > 0 {
			v.Cuts = append(v.Cuts, "Counted, but not drawn: "+text.Count(count, noun)+". See "+JSONFile+".")
		}
	}
	cut(len(r.All)-len(drawn), "older run")
	cut(v.Grid.More, "rarer case")
	cut(len(r.Turns)-stripsDrawn, "faster operator")
	return v
}

func newRunView(number int, run *trend.Run) runView {
	var failed []string
	for _, cell := range run.Kept.Cells {
		if c := cell.Case(); c.Blocking && c.Outcome == result.Fail {
			failed = append(failed, c.Key.String())
		}
	}
	cluster := strings.Fields(strings.Join([]string{run.Release, run.Platform, run.Topology, run.Architecture}, " "))
	v := runView{
		Run: run, Number: number, Label: label(run), When: run.From.Format("2006-01-02 15:04Z"),
		Cluster: strings.Join(cluster, ", "), Failed: text.List(failed, 2*namesShown),
	}
	if link := describe.Link(run.URL); link != "" {
		v.Link = markup.Href(link) + ` target="_blank" rel="noreferrer"`
	}
	return v
}
