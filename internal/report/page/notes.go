package page

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// note is the words for one finding, or for one mark on the timeline.
type note struct {
	Title string   `json:"title"`
	Lines []string `json:"lines,omitempty"`
	Links []link   `json:"links,omitempty"`
}

// standing is what a finding, or a case, means for the verdict. It is a class
// in the style sheet.
type standing string

const (
	failed    standing = "fail"
	unseen    standing = "inconclusive"
	informing standing = "informing"
	excused   standing = "excused"
	unjudged  standing = "unjudged"
	// inTheWay and skipped are for obstacles and skipped cases, which are no findings.
	inTheWay standing = "in-the-way"
	skipped  standing = "skipped"
)

// standings runs from the most pressing to the least.
var standings = []standing{failed, unseen, informing, excused, unjudged}

func standingOf(c *result.Case, f *result.Finding) standing {
	switch {
	case c.Outcome == result.Skip:
		return unjudged
	case f.Exception != "":
		return excused
	case f.Excusable:
		return unseen
	case c.Blocking:
		return failed
	}
	return informing
}

func (b *builder) findingNote(f *result.Finding, messageLimit int) note {
	const maxLinks = 4
	if b.overspent() {
		return note{}
	}
	// Twice the limit leaves room to spell out control characters.
	n := note{Lines: describe.Details(b.shortened(f, messageLimit), 2*messageLimit)}
	n.Title = b.dated(describe.Finding(f), f.From)
	b.dateDetails(n.Lines, f)
	for _, excuse := range f.ExcusedBy {
		if l, ok := bugLink(excuse.Bug); ok && len(n.Links) < maxLinks && !slices.Contains(n.Links, l) {
			n.Links = append(n.Links, l)
		}
	}
	b.spent += len(n.Title)
	for _, line := range n.Lines {
		b.spent += len(line)
	}
	return n
}

// shortened cuts an operator's messages before they are made printable, which
// is otherwise most of the work in a huge run.
func (b *builder) shortened(f *result.Finding, limit int) *result.Finding {
	if !slices.ContainsFunc(f.Segments, func(s result.Segment) bool { return len(s.Message) > limit }) {
		return f
	}
	b.cuts.noteMessage(limit)
	short := *f
	short.Message, short.Segments = text.Cut(f.Message, limit), slices.Clone(f.Segments)
	for i := range short.Segments {
		short.Segments[i].Message = text.Cut(short.Segments[i].Message, limit)
	}
	return &short
}
