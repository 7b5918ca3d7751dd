package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// conditionKinds says how each condition is drawn.
var conditionKinds = map[string]kind{"Available": kindUnavailable, "Degraded": kindDegraded, "Progressing": kindProgressing}

// operatorLane lists its marks from the back to the front.
func (b *builder) operatorLane(o *timeline.Operator, cases []*result.Case, axis timeline.Span) lane {
	l := lane{operator: o.Name, Name: text.Line(o.Name, maxName), Stage: o.Stage + 1, Standing: worstStanding(cases)}
	b.addTurns(&l, o, cases, axis)
	l.Marks = append(l.Marks, b.doubtMarks(o, axis)...)
	for _, track := range []*timeline.Track{&o.Progressing, &o.Degraded, &o.Available} {
		l.Marks = append(l.Marks, b.runMarks(track, axis)...)
	}
	for _, s := range slices.Backward(standings) {
		for _, c := range cases {
			l.Marks = append(l.Marks, b.findingMarks(c, s, axis)...)
		}
	}
	for _, c := range cases {
		l.Cases = append(l.Cases, caseLine(c))
	}
	return l
}

func caseLine(c *result.Case) string {
	line := c.Rule + ": " + string(c.Outcome)
	if !c.Blocking && c.Outcome != result.Pass && c.Outcome != result.Skip {
		line += " (informing)"
	}
	if len(c.Findings) > 0 {
		line += ", " + text.Count(len(c.Findings), "finding")
	}
	if why := cmp.Or(c.Unseen, c.Detail); why != "" {
		line += "; " + text.Line(why, maxSentence/2)
	}
	return line
}

func (b *builder) doubtMarks(o *timeline.Operator, axis timeline.Span) []mark {
	var doubts []stretch
	seen := map[string]bool{}
	for _, doubt := range slices.Concat(o.Available.Doubts, o.Degraded.Doubts, o.Progressing.Doubts) {
		if !seen[doubt.Why] {
			seen[doubt.Why] = true
			doubts = append(doubts, plain(doubt.Span, "", "Not known: "+text.Line(doubt.Why, maxSentence/2)))
		}
	}
	return b.marks(kindDoubt, doubts, axis)
}

func (b *builder) runMarks(track *timeline.Track, axis timeline.Span) []mark {
	runs := make([]stretch, len(track.Runs))
	for i := range track.Runs {
		run := &track.Runs[i]
		runs[i] = stretch{run.Span, func() mark { return mark{note: b.findingNote(asFinding(track, run), b.limits.message)} }}
	}
	return b.marks(conditionKinds[track.Type], runs, axis)
}

// asFinding lets a run that broke no rule be worded like one that did.
func asFinding(track *timeline.Track, run *timeline.Run) *result.Finding {
	first := &run.Segments[0]
	f := &result.Finding{
		From: run.From, To: run.To, Open: run.Open, Inferred: run.Inferred,
		Condition: track.Type + "=" + string(first.Status), Reasons: strings.Split(first.Reason, "::"), Message: first.Message,
	}
	for _, s := range run.Segments {
		f.Segments = append(f.Segments, result.Segment{From: s.From, Status: string(s.Status), Reason: s.Reason, Message: s.Message})
	}
	return f
}

func (b *builder) findingMarks(c *result.Case, s standing, axis timeline.Span) []mark {
	var findings []stretch
	for i := range c.Findings {
		f := &c.Findings[i]
		if standingOf(c, f) != s {
			continue
		}
		// One that predates the input is still shown, at the edge.
		span := timeline.Span{From: f.From, To: f.To}
		if span.To.Before(axis.From) {
			span.To = axis.From
		}
		findings = append(findings, stretch{span, func() mark { return b.findingMark(c, f) }})
	}
	return b.marks(kindFinding, findings, axis)
}

func (b *builder) findingMark(c *result.Case, f *result.Finding) mark {
	condition, _, _ := strings.Cut(f.Condition, "=")
	m := mark{Rule: c.Rule, Standing: standingOf(c, f), About: conditionKinds[condition], Label: c.Rule, note: b.findingNote(f, b.limits.message)}
	if c.Elapsed != nil {
		m.About = kindTurn
	}
	if strings.EqualFold(condition, c.Rule) {
		m.Label = text.Line(f.Condition, maxName) // "available 2s" would read as the opposite.
	}
	if f.Duration() > 0 {
		m.Label += " " + text.Duration(f.Duration())
	}
	if f.Open {
		m.Label += ", still open"
	}
	if len(m.Links) > 0 {
		m.Label += ", " + m.Links[0].Text
	}
	if c.Outcome == result.Skip {
		m.Lines = append(m.Lines, text.Line(c.Detail, maxSentence/2))
	}
	return m
}
