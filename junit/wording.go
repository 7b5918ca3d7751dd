package junit

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Bounds on one piece of text, in bytes before escaping.
const (
	maxSummary  = 400
	maxSentence = 2000
)

// maxObstacles is how many the coverage test lists.
const maxObstacles = 20

// messageLimits are tried in turn: operators' messages shrink before any
// finding is left out.
var messageLimits = []int{4000, 1000, 200}

// summary is the one line that readers show beside a failed or skipped test.
func summary(c *result.Case) string {
	line := cmp.Or(c.Unseen, c.Detail, string(c.Outcome))
	switch {
	case c.Outcome == result.Skip:
		line = cmp.Or(c.Detail, line)
	case c.Outcome != result.Inconclusive && len(c.Findings) > 0:
		line = headline(c, unexcusedFirst(c)[0])
		if more := len(c.Findings) - 1; more > 0 {
			line += "; and " + text.Count(more, "more finding")
		}
	}
	return text.Line(line, maxSummary)
}

func headline(c *result.Case, f *result.Finding) string {
	if c.Operator == "" {
		return describe.Finding(f)
	}
	return safeName(c.Operator) + ": " + describe.Finding(f)
}

// unexcusedFirst keeps what failed the case from being cut in favour of what did not.
func unexcusedFirst(c *result.Case) []*result.Finding {
	var unexcused, excusable, excused []*result.Finding
	for i := range c.Findings {
		f := &c.Findings[i]
		switch {
		case f.Exception != "":
			excused = append(excused, f)
		case f.Excusable:
			excusable = append(excusable, f)
		default:
			unexcused = append(unexcused, f)
		}
	}
	return slices.Concat(unexcused, excusable, excused)
}

// preamble is what a test says before its findings.
func (t *test) preamble() []string {
	var lines []string
	switch {
	case t.Outcome == result.Excused:
		lines = append(lines, "Excused: every finding is a known one.")
	case t.unjudged():
		lines = append(lines, "Inconclusive: too little was seen to judge this case.")
	case t.violated() && !t.Blocking:
		lines = append(lines,
			fmt.Sprintf("Informing: the outcome is %q, but this rule does not decide the verdict.", t.Outcome))
	case t.Outcome == result.Inconclusive:
		lines = append(lines, "Inconclusive: too little was seen to pass this case.")
	}
	for _, sentence := range []string{t.Unseen, t.Detail} {
		if sentence != "" {
			lines = append(lines, text.Line(sentence, maxSentence))
		}
	}
	lines = append(lines, t.obstacles...)
	if e := t.Elapsed; e != nil {
		lines = append(lines, fmt.Sprintf("Elapsed: between %s and %s.", seconds(e.MinSeconds), seconds(e.MaxSeconds)))
	}
	return lines
}

// tellObstacles has the test say what stood in the upgrade's way.
func (t *test) tellObstacles(r *result.Result) {
	if heldUp := describe.HeldUp(r); heldUp != "" && t.violated() {
		t.summary = text.Line(heldUp+"; "+t.summary, maxSummary)
	}
	if t.Outcome == result.Inconclusive {
		t.remedy = cmp.Or(describe.Advice(r), t.remedy)
	}
	word := func(o *result.Obstacle) string { return describe.Obstacle(o, maxSentence/2) }
	chains := describe.Chains(r.Obstacles)
	for _, chain := range chains[:min(len(chains), maxObstacles)] {
		t.obstacles = append(t.obstacles, "Obstacle: "+describe.ObstacleName(chain.Root)+" "+word(chain.Root))
		for _, detail := range chain.Details(word) {
			t.obstacles = append(t.obstacles, "  "+detail)
		}
	}
	if more := len(chains) - maxObstacles; more > 0 {
		t.obstacles = append(t.obstacles, "[cut: "+text.Count(more, "more obstacle")+"; see result.json]")
	}
}

func seconds(n int64) string { return text.Duration(time.Duration(n) * time.Second) }

// text words the test in at most room bytes. If it has to cut, the notice of
// that comes on top.
func (t *test) text(room int) escaped {
	var remedy escaped
	if t.violated() && !t.unjudged() && t.remedy != "" {
		remedy = escapeLine("Remedy: " + text.Line(t.remedy, maxSentence))
	}
	findings := unexcusedFirst(t.Case)
	var p page
	var shown int
	for _, messageLimit := range messageLimits {
		// The remedy is kept only where it leaves most of the room to the findings.
		p, shown = page{room: room - min(len(remedy), room/2)}, 0
		p.add("", t.preamble()...)
		for _, f := range findings {
			p.add("", headline(t.Case, f))
			if p.full {
				break
			}
			shown++
			p.add("  ", describe.Details(f, messageLimit)...)
		}
		if !p.full {
			break
		}
	}
	if len(p.text)+len(remedy) > room {
		remedy, p.full = nil, true
	}
	if p.full {
		return slices.Concat(p.text, cutNotice(len(findings)-shown), remedy)
	}
	return slices.Concat(p.text, remedy)
}

func cutNotice(findings int) escaped {
	if findings == 0 {
		return escapeLine("[cut: further details; see result.json]")
	}
	return escapeLine("[cut: " + text.Count(findings, "more finding") + "; see result.json]")
}

// overview is what the suite says of the whole run.
func overview(r *result.Result, casesLeftOut int) escaped {
	p := page{room: maxOverview}
	add := func(format string, args ...any) { p.add("", text.Line(fmt.Sprintf(format, args...), maxSentence)) }
	add("Verdict: %s", r.Verdict)
	if casesLeftOut > 0 {
		add("[cut: %d of %d cases, passing ones first, to keep this file under 1 MB; see result.json]",
			casesLeftOut, len(r.Cases))
	}
	for hop, u := range r.Upgrades {
		what := describe.Hop(r, hop)
		if u.Kind == "" {
			what = fmt.Sprintf("Upgrade: %s to %s", u.FromVersion, u.ToVersion)
		}
		add("%s, started %s", what, u.Started.UTC().Format(time.RFC3339))
	}
	for _, note := range r.Notes {
		add("Note: %s", note)
	}
	for _, g := range r.Gaps {
		add("Gap: %s at %s for %s (%s): %s",
			g.Kind, text.Clock(g.From), text.Duration(g.To.Sub(g.From)), g.Closure, g.Cause)
	}
	if p.full {
		return slices.Concat(p.text, cutNotice(0))
	}
	return p.text
}
