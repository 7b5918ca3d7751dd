package page

import (
	"cmp"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// causeRow is the cases that are inconclusive, or skipped, for one reason.
func causeRow(g result.CauseGroup) row {
	operators := g.Operators()
	for i, operator := range operators {
		operators[i] = text.Line(operator, maxName)
	}
	r := row{Subject: strings.Join(operators, ", "), Rule: strings.Join(append(g.WholeRun(), g.Rules()...), ", ")}
	r.Title = text.Line(g.Why, maxSentence)
	if len(operators) > 2 || (g.WholeRun() != nil && len(operators) > 0) {
		r.Subject, r.Lines = text.Count(len(operators), "operator"), []string{text.List(operators, 100)}
	}
	if g.WholeRun() != nil {
		r.Subject = "the whole run"
	}
	return r
}

// unseenRows has a row for each reason that the blocking cases, or the others, are inconclusive.
func (b *builder) unseenRows(blocking bool) []func() row {
	var rows []func() row
	for _, g := range describe.Causes(b.Result, blocking) {
		rows = append(rows, func() row {
			r := causeRow(g)
			if rules := g.WholeRun(); rules != nil && blocking {
				r.Remedy = cmp.Or(b.coverageAdvice(), b.Rule(rules[0]).Remedy)
			}
			return r
		})
	}
	return rows
}

func (b *builder) skippedRows() []func() row {
	var rows []func() row
	for _, g := range b.ByCause(func(c *result.Case) bool { return c.Outcome == result.Skip }) {
		rows = append(rows, func() row { return causeRow(g) })
	}
	return rows
}
