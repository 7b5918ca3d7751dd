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

// row is a case's findings of one standing, a cause of inconclusive cases, a
// gap or a note.
type row struct {
	Subject, Rule string
	// The note is the longest finding, and More the others in order.
	note
	More []note
	// Others counts More and the findings that were cut.
	Others, Cut int
	Remedy      string
	// Lane is the operator's place in the chart counting from 1, or 0, and At
	// the longest finding's start on its axis.
	Lane int
	At   int64
}

// Teaser is the little that shows before the row is opened.
func (r row) Teaser() string {
	return text.Cut(strings.Join(r.Lines[:min(len(r.Lines), 2)], " · "), maxSentence/2)
}

func (b *builder) sections(c *chart) (before, after []section) {
	add := func(to *[]section, title, aside string, s standing, rows []func() row) {
		if len(rows) > 0 {
			*to = append(*to, b.fill(section{Title: title, Aside: aside, Standing: s}, rows))
		}
	}
	add(&before, "Failed", "", failed, b.caseRows(failed, c))
	add(&before, "Inconclusive", "too little was seen to judge, by cause", unseen, b.unseenRows())
	add(&before, "Perhaps excused", "known, if it clears in time or the input shows more", unseen, b.caseRows(unseen, c))
	add(&after, "Informing", "does not change the verdict", informing, b.caseRows(informing, c))
	add(&after, "Excused", "known, and listed as exceptions", excused, b.caseRows(excused, c))
	add(&after, "Seen, but not judged", "", unjudged, b.caseRows(unjudged, c))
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

func (b *builder) caseRows(s standing, chart *chart) []func() row {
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
			rows = append(rows, func() row { return b.caseRow(c, findings, chart) })
		}
	}
	return rows
}

func (b *builder) caseRow(c *result.Case, findings []*result.Finding, chart *chart) row {
	longest := slices.MaxFunc(findings, func(x, y *result.Finding) int { return cmp.Compare(x.Duration(), y.Duration()) })
	others := slices.DeleteFunc(findings, func(f *result.Finding) bool { return f == longest })
	r := row{
		Subject: text.Line(c.Operator, maxName),
		Rule:    c.Rule,
		note:    b.findingNote(longest, b.limits.listedMessage()),
		Others:  len(others),
		At:      longest.From.UnixMilli() - chart.Start,
		Cut:     max(1+len(others)-b.limits.findings, 0),
		Remedy:  b.Rule(c.Rule).Remedy,
		Lane:    1 + slices.IndexFunc(chart.Lanes, func(l lane) bool { return l.operator != "" && l.operator == c.Operator }),
	}
	b.cuts.findings += r.Cut
	for _, f := range others[:len(others)-r.Cut] {
		r.More = append(r.More, b.findingNote(f, b.limits.listedMessage()))
	}
	if c.Outcome == result.Skip {
		r.Lines, r.Remedy = slices.Insert(r.Lines, 0, text.Line(c.Detail, maxSentence)), ""
	}
	return r
}

// cause is the blocking cases that are inconclusive for one reason.
type cause struct {
	why              string
	rules, operators []string
	wholeRun         bool
}

// unseenRows puts the whole run's cause first, since it often explains the
// rest, and then those that affect the most operators.
func (b *builder) unseenRows() []func() row {
	var causes []*cause
	byWhy := map[string]*cause{}
	for _, c := range describe.Causes(b.Result) {
		group := byWhy[c.Why]
		if group == nil {
			group = &cause{why: c.Why}
			byWhy[c.Why], causes = group, append(causes, group)
		}
		group.rules = slices.Compact(append(group.rules, c.Rule))
		group.wholeRun = group.wholeRun || len(c.Operators) == 0
		for _, operator := range c.Operators {
			group.operators = append(group.operators, text.Line(operator, maxName))
		}
	}
	reach := func(c *cause) int {
		if c.wholeRun {
			return len(b.Cases)
		}
		return len(c.operators)
	}
	slices.SortStableFunc(causes, func(x, y *cause) int { return cmp.Compare(reach(y), reach(x)) })
	var rows []func() row
	for _, c := range causes {
		rows = append(rows, func() row { return b.unseenRow(c) })
	}
	return rows
}

func (b *builder) unseenRow(c *cause) row {
	operators := slices.Compact(slices.Sorted(slices.Values(c.operators)))
	r := row{Subject: strings.Join(operators, ", "), Rule: strings.Join(c.rules, ", "), note: note{Title: text.Line(c.why, maxSentence)}}
	if len(operators) > 2 || (c.wholeRun && len(operators) > 0) {
		r.Subject, r.Lines = text.Count(len(operators), "operator"), []string{text.List(operators, 100)}
	}
	if c.wholeRun {
		r.Subject = "the whole run"
		whole := slices.IndexFunc(b.Cases, func(k result.Case) bool { return k.Operator == "" && k.Unseen == c.why })
		r.Remedy = b.Rule(b.Cases[whole].Rule).Remedy
	}
	return r
}

// gapRows shows first the gaps in which something may have been lost.
func (b *builder) gapRows() []func() row {
	var lossy, whole []func() row
	for _, gap := range b.Gaps {
		if word := func() row { return row{note: note{Title: describe.Gap(gap)}} }; describe.Lossless(gap) {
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
		rows = append(rows, func() row { return row{note: note{Title: text.Line(words, maxSentence)}} })
	}
	return rows
}
