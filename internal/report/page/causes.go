package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// cause is the cases that are inconclusive, or skipped, for one reason.
type cause struct {
	why              string
	rules, operators []string
	wholeRun         bool
}

// reach puts the whole run's cause first, since it often explains the rest.
func (b *builder) reach(c *cause) int {
	if c.wholeRun {
		return len(b.Cases)
	}
	return len(c.operators)
}

func (c *cause) row() row {
	operators := slices.Compact(slices.Sorted(slices.Values(c.operators)))
	r := row{Subject: strings.Join(operators, ", "), Rule: strings.Join(c.rules, ", ")}
	r.Title = text.Line(c.why, maxSentence)
	if len(operators) > 2 || (c.wholeRun && len(operators) > 0) {
		r.Subject, r.Lines = text.Count(len(operators), "operator"), []string{text.List(operators, 100)}
	}
	if c.wholeRun {
		r.Subject = "the whole run"
	}
	return r
}

// unseenRows has a row for each reason that blocking cases are inconclusive, the
// most widespread first.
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
	slices.SortStableFunc(causes, func(x, y *cause) int { return b.reach(y) - b.reach(x) })
	var rows []func() row
	for _, c := range causes {
		rows = append(rows, func() row {
			r := c.row()
			if c.wholeRun {
				r.Remedy = cmp.Or(b.coverageAdvice(), b.Rule(c.rules[0]).Remedy)
			}
			return r
		})
	}
	return rows
}

// lostOperators reports whether something that an operator did may be lost in the gap.
func lostOperators(g result.Gap) bool {
	return g.Kind == string(recording.KindOperator) && !describe.Lossless(g)
}
