package page

import (
	"cmp"
	"fmt"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	maxBytes = 4_500_000
	// maxName and maxSentence bound one piece of outside text, in bytes.
	maxName     = 120
	maxSentence = 1000
)

// limits say how much of a run the page shows.
type limits struct {
	// marks is per lane and kind of mark.
	marks int
	// findings is per case, and entries per section.
	findings, entries int
	// lanes is for operators, and nodes for the lanes that pools open into.
	lanes, nodes int
	// draft is in bytes, for a bug report's findings or an exception entry.
	draft int
	// message is in bytes, on the timeline. The lists show more.
	message int
}

var generous = limits{
	marks: 1024, findings: 128, entries: 512, lanes: 512, nodes: 512, draft: 256 << 10, message: 2048,
}

// halved gives up detail first, and whole cases and lanes only when that is spent.
func (l limits) halved() limits {
	const fewMarks, shortMessage = 8, 128
	// Until then there is room for a large pool, and for the longest message that is recorded.
	leastNodes, leastDraft := 256, 20<<10
	if l.marks <= fewMarks {
		l.entries, l.lanes = max(l.entries/2, 1), max(l.lanes/2, 1)
		leastNodes, leastDraft = 1, 2<<10
	}
	l.nodes, l.draft = max(l.nodes/2, leastNodes), max(l.draft/2, leastDraft)
	l.marks, l.findings, l.message = max(l.marks/2, 1), max(l.findings/2, 1), max(l.message/2, shortMessage)
	return l
}

func (l limits) least() bool { return l == l.halved() }

func (l limits) listedMessage() int { return min(4*l.message, generous.message) }

// overspent reports that this attempt cannot fit, so that wording more is wasted.
func (b *builder) overspent() bool { return b.spent > maxBytes && !b.limits.least() }

// cuts counts what the limits left out.
type cuts struct {
	merged, mergedInto       int
	findings, entries, lanes int
	nodes, reports           int
	// message is the lowest limit that cut a message, or 0.
	message int
}

func (c *cuts) noteMessage(limit int) { c.message = min(cmp.Or(c.message, limit), limit) }

func (c *cuts) lines() []string {
	var lines []string
	add := func(n int, format string, args ...any) {
		if n > 0 {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	add(c.merged, "On the timeline, %d stretches that lie close together are merged into %s.",
		c.merged, text.Count(c.mergedInto, "mark"))
	add(c.lanes, "The timeline leaves out %s, those with no finding first.", text.Count(c.lanes, "operator"))
	add(c.nodes, "The pools leave out %s, the quickest first.", text.Count(c.nodes, "node"))
	add(c.reports, "The findings are cut short in %s.", text.Count(c.reports, "bug report"))
	add(c.findings, "The lists leave out %s of cases that have many.", text.Count(c.findings, "finding"))
	add(c.entries, "Long sections leave out %s.", text.Count(c.entries, "row"))
	add(c.message, "Long messages are cut, to as little as %d bytes.", c.message)
	return lines
}
