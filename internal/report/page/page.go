// Package page writes a judgement as one HTML file that needs no network: the
// verdict and the findings as plain markup, and a timeline drawn by a script.
package page

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

//go:embed assets
var assets embed.FS

// view is what the template shows.
type view struct {
	Verdict result.Outcome
	// Headline and Counts go into the title and the description, which Prow
	// copies into its own page unescaped. They must hold no outside text.
	Headline, Counts string
	Facts            []string
	// Before and After are the sections on either side of the timeline.
	Before, After []section
	Chart         chart
	// Thinned is set if the Cuts change what is drawn.
	Thinned bool
	Cuts    []string
	Style   template.CSS
	Script  template.JS
}

// Write writes the page. It stays under 5 MB by merging and cutting, and says
// where it did. The same judgement always gives the same bytes.
func Write(w io.Writer, j *judge.Judgement) error {
	layout, err := template.ParseFS(assets, "assets/page.html.tmpl")
	if err != nil {
		return err
	}
	for limits := generous; ; limits = limits.halved() {
		b := &builder{Judgement: j, limits: limits}
		v := b.view()
		if b.overspent() {
			continue
		}
		var markup bytes.Buffer
		if err := layout.Execute(&markup, v); err != nil {
			return fmt.Errorf("laying out the page: %w", err)
		}
		if page := guardEntities.Replace(markup.String()); len(page) <= maxBytes || limits.least() {
			_, err := io.WriteString(w, page)
			return err
		}
	}
}

// builder is one attempt at the page, within one set of limits.
type builder struct {
	*judge.Judgement
	limits limits
	// spent is how many bytes of text have been worded so far.
	spent int
	cuts  cuts
}

func (b *builder) view() view {
	v := view{
		Verdict:  b.Verdict,
		Headline: describe.Verdict(b.Result),
		Counts:   describe.Counts(b.Result),
		Facts:    b.facts(),
		Chart:    b.chart(),
		Style:    template.CSS(concat("page.css", "timeline.css")),
		Script:   template.JS("(() => {\n'use strict';\n" + concat("axis.js", "marks.js", "details.js", "controls.js", "main.js") + "})();"),
	}
	v.Before, v.After = b.sections(&v.Chart)
	v.Cuts, v.Thinned = b.cuts.lines(), b.cuts.merged+b.cuts.lanes > 0
	return v
}

// facts keeps the newest upgrades, and the cluster's line, which comes last.
func (b *builder) facts() []string {
	const most = 10
	if b.To.IsZero() {
		return []string{"Nothing was observed"}
	}
	facts := describe.Run(b.Result)
	if older := len(facts) - most; older > 0 {
		return append([]string{text.Count(older, "earlier upgrade") + " in result.json"}, facts[older:]...)
	}
	return facts
}

func concat(names ...string) string {
	var all []byte
	for _, name := range names {
		content, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err) // The names are constants, and the files embedded.
		}
		all = append(all, content...)
	}
	return string(all)
}
