package output

import (
	"embed"
	"io"
	"math"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/markup"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/outline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

//go:embed assets
var assets embed.FS

// What the page draws at most, which keeps it to a few MB.
const (
	// runsDrawn holds for the baseline and for the other runs, each.
	runsDrawn = 1000
	// rowsDrawn holds for the cases and for the durations, each.
	rowsDrawn = 100
)

// onPage is how much the page's lists show.
var onPage = room{runs: 25, informingRuns: 10, entries: 100, quietGroups: 1000, skipped: math.MaxInt}

// view is what the template shows.
type view struct {
	// Its Headline holds no outside text: Prow copies the title into its own page.
	outline.Outline
	Limits string
	// Outline's sections come before the charts, and these between and after them.
	Between, After []outline.Section
	Chart          chart
	Cuts           []string
}

// writePage writes one HTML file that needs no network. Its links to the runs' own pages are relative to dir.
func writePage(w io.Writer, r *trend.Report, dir string) error {
	layout, err := markup.NewLayout(assets, "chart.css", "strips.js", "details.js")
	if err != nil {
		return err
	}
	page, err := layout.Page(newView(r, dir))
	if err == nil {
		_, err = io.WriteString(w, page)
	}
	return err
}

func newView(r *trend.Report, dir string) view {
	baseline, current := r.All[:len(r.All)-r.Runs], r.All[len(r.All)-r.Runs:]
	drawn := slices.Concat(baseline[max(0, len(baseline)-runsDrawn):], current[max(0, len(current)-runsDrawn):])
	slices.Reverse(drawn)

	v := view{Outline: heading(r), Limits: limits(r), Chart: newChart(r, drawn, dir)}
	v.Add(onPage.decisions(r)...)
	var between, after outline.Outline
	between.Add(onPage.failures(r), casesTable(r).First(onPage.entries))
	after.Add(onPage.background(r)...)
	v.Between, v.After = between.Sections, after.Sections
	for _, s := range slices.Concat(v.Sections, v.Between, v.After) {
		for _, e := range s.Entries {
			for i := range e.Runs {
				e.Runs[i].Page = pageLink(dir, e.Runs[i].Page)
			}
		}
	}
	cut := func(count int, noun string) {
		if count > 0 {
			v.Cuts = append(v.Cuts, "Counted, but not drawn: "+text.Count(count, noun)+". See "+JSONFile+".")
		}
	}
	cut(len(r.All)-len(drawn), "older run")
	cut(v.Chart.moreCases, "rarer case")
	cut(v.Chart.moreDurations, "faster operator")
	return v
}

// pageLink leads from a folder to a run's page, or is "" if the run has none.
func pageLink(dir, page string) string {
	if page == "" {
		return ""
	}
	from, _ := filepath.Abs(dir) // Without a working folder Rel fails too.
	to, _ := filepath.Abs(page)
	relative, err := filepath.Rel(from, to)
	if err != nil {
		return ""
	}
	// A first folder that has a colon must not be taken for a scheme.
	return "./" + describe.EscapeLink((&url.URL{Path: filepath.ToSlash(relative)}).EscapedPath())
}
