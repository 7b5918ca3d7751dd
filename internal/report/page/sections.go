package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// unfolded is how many rows of a section are shown at first, so that the
// timeline stays near the top however much failed.
const unfolded = 8

// section is a titled list.
type section struct {
	Title, Aside string
	Standing     standing
	Rows, Folded []row
	// FoldedNames says whom the folded rows are about.
	FoldedNames string
	Cut         int
}

// item is a finding or an obstacle in a list.
type item struct {
	note
	// ID is its address, and Drawn is set if the timeline has it.
	ID    string
	Drawn bool
}

func (b *builder) item(address string, n note) item { return item{n, address, b.drawn[address]} }

// row is an obstacle, a case's findings of one standing, a cause of inconclusive
// or skipped cases, a gap or a note.
type row struct {
	Subject, Rule, Owner string
	// The item is the longest finding, and More the others in order.
	item
	More []item
	// Others counts More and the findings that were cut.
	Others, Cut int
	Remedy      string
	Drafts      []draft
}

// Teaser is the little that shows before the row is opened.
func (r row) Teaser() string {
	return text.Cut(strings.Join(r.Lines[:min(len(r.Lines), 2)], " · "), maxSentence/2)
}

func (b *builder) sections() (before, after []section) {
	add := func(to *[]section, title, aside string, s standing, rows []func() row) {
		if len(rows) > 0 {
			*to = append(*to, b.fill(section{Title: title, Aside: aside, Standing: s}, rows))
		}
	}
	add(&before, "In the way", "when the input ends, cause before symptom", inTheWay, b.obstacleRows(isHolding))
	add(&before, "Failed", "", failed, b.caseRows(failed))
	add(&before, "Inconclusive", "too little was seen to judge, by cause", unseen, b.unseenRows(true))
	add(&before, "Perhaps excused", "known, if it clears in time or the input shows more", unseen, b.caseRows(unseen))
	add(&after, "Also wrong", "but the upgrade is not waiting for it", inTheWay, b.obstacleRows(isAside))
	// Obstacles that cleared must not push the timeline down from under those that did not.
	cleared := &before
	if len(b.obstacleRows(isHolding)) > 0 {
		cleared = &after
	}
	add(cleared, "Held up for a while", "cleared, and no part of the verdict", inTheWay, b.obstacleRows(isCleared))
	add(&after, "Informing", "does not change the verdict", informing, b.caseRows(informing))
	add(&after, "Informing, and inconclusive", "does not change the verdict", unjudged, b.unseenRows(false))
	add(&after, "Excused", "known, and listed as exceptions", excused, b.caseRows(excused))
	add(&after, "Seen, but not judged", "", unjudged, b.caseRows(unjudged))
	add(&after, "Skipped", "rules that did not apply, and why", skipped, b.skippedRows())
	add(&after, "Gaps", "when the cluster was not watched", "", b.gapRows())
	add(&after, "Notes", "", "", b.noteRows())
	return before, after
}

// fill words only the rows that the limits have room for.
func (b *builder) fill(s section, rows []func() row) section {
	s.Cut = max(len(rows)-b.limits.entries, 0)
	b.cuts.entries += s.Cut
	var names []string
	for i, word := range rows[:len(rows)-s.Cut] {
		r := word()
		if i < unfolded || len(rows) == unfolded+1 {
			s.Rows = append(s.Rows, r)
			continue
		}
		s.Folded = append(s.Folded, r)
		if r.Subject != "" && !slices.Contains(names, r.Subject) {
			names = append(names, r.Subject)
		}
	}
	s.FoldedNames = text.List(names, 12)
	return s
}

func (b *builder) caseRows(s standing) []func() row {
	var rows []func() row
	for i := range b.Cases {
		c := &b.Cases[i]
		var findings []*result.Finding
		for k := range c.Findings {
			if standingOf(c, &c.Findings[k]) == s {
				findings = append(findings, &c.Findings[k])
			}
		}
		if len(findings) > 0 {
			rows = append(rows, func() row { return b.caseRow(c, s, findings) })
		}
	}
	return rows
}

func (b *builder) caseRow(c *result.Case, s standing, findings []*result.Finding) row {
	longest := slices.MaxFunc(findings, func(x, y *result.Finding) int { return cmp.Compare(x.Duration(), y.Duration()) })
	others := slices.DeleteFunc(findings, func(f *result.Finding) bool { return f == longest })
	listed := func(f *result.Finding) item {
		return b.item(b.addresses.findings[f], b.findingNote(f, b.limits.listedMessage()))
	}
	r := row{
		Subject: text.Line(cmp.Or(c.Operator, "the whole run"), maxName),
		Rule:    c.Rule,
		item:    listed(longest),
		Others:  len(others),
		Cut:     max(1+len(others)-b.limits.findings, 0),
		Remedy:  b.findingAdvice(c),
	}
	b.cuts.findings += r.Cut
	for _, f := range others[:len(others)-r.Cut] {
		r.More = append(r.More, listed(f))
	}
	if s == failed || s == informing {
		r.Owner, r.Drafts = owner(c), b.drafts(c, append([]*result.Finding{longest}, others...))
	}
	if c.Outcome == result.Skip {
		r.Lines, r.Remedy = slices.Insert(r.Lines, 0, text.Line(c.Detail, maxSentence)), ""
	}
	return r
}

func plainRow(words string) row { return row{item: item{note: note{Title: words}}} }

// gapRows shows first the gaps in which something may have been lost.
func (b *builder) gapRows() []func() row {
	var lossy, whole []func() row
	for _, gap := range b.Gaps {
		word := func() row { return plainRow(b.dated(describe.Gap(gap), gap.From)) }
		if describe.Lossless(gap) {
			whole = append(whole, word)
		} else {
			lossy = append(lossy, word)
		}
	}
	return append(lossy, whole...)
}

func (b *builder) noteRows() []func() row {
	var rows []func() row
	for _, words := range b.Notes {
		rows = append(rows, func() row { return plainRow(text.Line(words, maxSentence)) })
	}
	return rows
}
