package page

import (
	"cmp"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/describe"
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
)

// standings runs from the most pressing to the least.
var standings = []standing{failed, unseen, informing, excused, unjudged}

func standingOf(c *result.Case, f *result.Finding) standing {
	switch {
	case c.Outcome == result.Skip:
		return unjudged
	case f.Exception != "":
		return excused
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
	n := note{Title: describe.Finding(f), Lines: describe.Details(f, messageLimit)}
	for _, excuse := range f.ExcusedBy {
		if l, ok := bugLink(excuse.Bug); ok && len(n.Links) < maxLinks && !slices.Contains(n.Links, l) {
			n.Links = append(n.Links, l)
		}
	}
	if slices.ContainsFunc(f.Segments, func(s result.Segment) bool { return len(s.Message) > messageLimit }) {
		b.cuts.message = min(cmp.Or(b.cuts.message, messageLimit), messageLimit)
	}
	b.spent += len(n.Title)
	for _, line := range n.Lines {
		b.spent += len(line)
	}
	return n
}
