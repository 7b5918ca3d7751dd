package page

import (
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// skippedRows has a row for each reason, with the rules that were skipped for it
// on the same operators. The most widespread come first.
func (b *builder) skippedRows() []func() row {
	var causes []*cause
	byRuleAndWhy := map[[2]string]*cause{}
	for i := range b.Cases {
		c := &b.Cases[i]
		if c.Outcome != result.Skip {
			continue
		}
		key := [2]string{c.Rule, c.Detail}
		group := byRuleAndWhy[key]
		if group == nil {
			group = &cause{why: c.Detail, rules: []string{c.Rule}, wholeRun: c.Operator == ""}
			byRuleAndWhy[key], causes = group, append(causes, group)
		}
		if c.Operator != "" {
			group.operators = append(group.operators, text.Line(c.Operator, maxName))
		}
	}
	slices.SortStableFunc(causes, func(x, y *cause) int { return b.reach(y) - b.reach(x) })
	var rows []func() row
	byWhyAndWhom := map[[2]string]*cause{}
	for _, c := range causes {
		key := [2]string{c.why, strings.Join(c.operators, " ")}
		if same := byWhyAndWhom[key]; same != nil {
			same.rules = append(same.rules, c.rules...)
			continue
		}
		byWhyAndWhom[key] = c
		rows = append(rows, c.row)
	}
	return rows
}
