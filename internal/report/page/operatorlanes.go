package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// conditionKinds says how each condition is drawn.
var conditionKinds = map[string]kind{
	"Available":   kindUnavailable,
	"Degraded":    kindDegraded,
	"Progressing": kindProgressing,
}

// operatorLane lists its marks from the back to the front.
func (b *builder) operatorLane(
	o *timeline.Operator, cases []*result.Case, turns []*result.Turn, axis timeline.Span,
) lane {
	l := lane{
		Kind: operatorLane, ID: describe.AddressPart(o.Name), Name: text.Line(o.Name, maxName),
		Owner: text.Line(describe.Owner(o.Name), maxName), Stage: o.Stage + 1, Standing: worstStanding(cases),
	}
	b.addTurns(&l, b.drawnTurns(o, turns), axis)
	l.Marks = append(l.Marks, b.doubtMarks(o, axis)...)
	for _, track := range []*timeline.Track{&o.Progressing, &o.Degraded, &o.Available} {
		l.Marks = append(l.Marks, b.runMarks(track, axis)...)
	}
	l.Marks = append(l.Marks, b.caseMarks(cases, axis)...)
	l.About = &note{Title: fmt.Sprintf("%s, stage %d, owned by %s", l.Name, l.Stage, l.Owner)}
	for _, c := range cases {
		l.About.Lines = append(l.About.Lines, caseLine(c))
		if c.Outcome == result.Inconclusive {
			l.Unseen = append(l.Unseen, caseLine(c))
		}
	}
	return l
}

// caseMarks draws the most pressing findings in front.
func (b *builder) caseMarks(cases []*result.Case, axis timeline.Span) []mark {
	var marks []mark
	for _, s := range slices.Backward(standings) {
		for _, c := range cases {
			marks = append(marks, b.findingMarks(c, s, axis)...)
		}
	}
	return marks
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
	if !b.Timeline.Sight.Shows(sight.Changes) {
		return nil // All but one moment is in doubt, as the caveat says.
	}
	var doubts []stretch
	seen := map[string]bool{}
	for _, doubt := range slices.Concat(o.Available.Unseen.Why, o.Degraded.Unseen.Why, o.Progressing.Unseen.Why) {
		if !seen[doubt.Words] && doubt.Overlaps(axis) {
			seen[doubt.Words] = true
			doubts = append(doubts, plain(doubt.Span, "", "Not known: "+text.Line(doubt.Words, maxSentence/2)))
		}
	}
	return b.marks(kindDoubt, doubts, axis)
}

func (b *builder) runMarks(track *timeline.Track, axis timeline.Span) []mark {
	intervals := make([]stretch, len(track.Intervals))
	for i := range track.Intervals {
		interval := &track.Intervals[i]
		word := func() mark { return mark{note: b.findingNote(asFinding(track, interval), b.limits.message)} }
		intervals[i] = stretch{Span: interval.Span, word: word}
	}
	return b.marks(conditionKinds[track.Type], intervals, axis)
}

// asFinding lets an interval that broke no rule be worded like one that did.
func asFinding(track *timeline.Track, interval *timeline.Interval) *result.Finding {
	first := &interval.Segments[0]
	f := &result.Finding{
		From:      interval.From,
		To:        interval.To,
		Open:      interval.Open,
		Inferred:  interval.Inferred,
		Condition: track.Type + "=" + string(first.Status),
		Reasons:   strings.Split(first.Reason, "::"),
		Message:   first.Message,
	}
	for _, s := range interval.Segments {
		f.Segments = append(f.Segments, result.Segment{
			From:    s.From,
			Status:  string(s.Status),
			Reason:  s.Reason,
			Message: s.Message,
		})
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
		span := reaching(timeline.Span{From: f.From, To: f.To}, axis)
		findings = append(findings, stretch{span, func() mark { return b.findingMark(c, f) }, b.addresses.findings[f]})
	}
	return b.marks(kindFinding, findings, axis)
}

func (b *builder) findingMark(c *result.Case, f *result.Finding) mark {
	condition, _, _ := strings.Cut(f.Condition, "=")
	m := mark{
		Rule:     c.Rule,
		Standing: standingOf(c, f),
		About:    conditionKinds[condition],
		Label:    c.Rule,
		note:     b.findingNote(f, b.limits.message),
	}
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
