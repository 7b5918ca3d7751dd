// Package page writes a judgement as one HTML file that needs no network: the
// verdict and the findings as plain markup, and a timeline drawn by a script.
package page

import (
	"embed"
	"io"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/markup"
)

//go:embed assets
var assets embed.FS

// scripts share one scope, in this order.
var scripts = []string{
	"axis.js", "marks.js", "filter.js", "details.js", "controls.js", "reveal.js", "address.js", "main.js",
}

// view is what the template shows.
type view struct {
	header
	// Path says where the time went, for each hop.
	Path []note
	// Before and After are the sections on either side of the timeline.
	Before, After []section
	Chart         chart
	// Thinned is set if the Cuts change what is drawn.
	Thinned bool
	Cuts    []string
}

// Write writes the page. It stays under 5 MB by merging and cutting, and says
// where it did. The same judgement always gives the same bytes.
func Write(w io.Writer, j *judge.Judgement) error {
	layout, err := markup.NewLayout(assets, "timeline.css", scripts...)
	if err != nil {
		return err
	}
	addresses, facts := newAddresses(j.Result), facts(j.Result)
	for limits := generous; ; limits = limits.halved() {
		b := &builder{Judgement: j, limits: limits, addresses: addresses, facts: facts, drawn: map[string]bool{}}
		v := b.view()
		if b.overspent() {
			continue
		}
		page, err := layout.Page(v)
		if err != nil {
			return err
		}
		if len(page) <= maxBytes || limits.least() {
			_, err := io.WriteString(w, page)
			return err
		}
	}
}

// builder is one attempt at the page, within one set of limits.
type builder struct {
	*judge.Judgement
	limits    limits
	addresses addresses
	// facts head the page and every bug report.
	facts []string
	// drawn has the addresses of what is on the timeline.
	drawn map[string]bool
	// spent is how many bytes of text have been worded so far.
	spent int
	cuts  cuts
}

func (b *builder) view() view {
	v := view{
		header: b.header(),
		Path:   b.criticalPath(),
		Chart:  b.chart(),
	}
	v.Before, v.After = b.sections()
	v.Cuts, v.Thinned = b.cuts.lines(), b.cuts.merged+b.cuts.lanes+b.cuts.nodes > 0
	return v
}
