package conformance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	// maxFindings bounds what is shown of one case. No case is ever left out.
	maxFindings = 10
	maxLine     = 1000
)

type cases []result.Case

// casesOf selects a rule's cases: all, or those of the operators. A name that
// matches nothing is an error, so that a slip cannot pass.
func casesOf(r *result.Result, rule string, operators ...string) (cases, error) {
	all := cases(r.Cases).where(func(c result.Case) bool { return c.Rule == rule })
	if len(all) == 0 {
		known := cases(r.Cases).distinct(func(c result.Case) string { return c.Rule })
		return nil, vocabulary.Unknown("rule", rule, known)
	}
	if len(operators) == 0 {
		return all, nil
	}
	for _, operator := range operators {
		if slices.ContainsFunc(all, func(c result.Case) bool { return c.Operator == operator }) {
			continue
		}
		if all[0].Operator == "" {
			return nil, fmt.Errorf("the rule %s is about the whole run: name no operator", rule)
		}
		known := all.distinct(func(c result.Case) string { return c.Operator })
		return nil, vocabulary.Unknown("operator", operator, known)
	}
	return all.where(func(c result.Case) bool { return slices.Contains(operators, c.Operator) }), nil
}

func violated(c result.Case) bool {
	return c.Outcome == result.Fail || c.Outcome == result.Inconclusive
}

func blocks(c result.Case) bool { return c.Blocking && violated(c) }

func (cs cases) where(keep func(result.Case) bool) cases {
	return slices.DeleteFunc(slices.Clone(cs), func(c result.Case) bool { return !keep(c) })
}

func (cs cases) with(outcome result.Outcome) cases {
	return cs.where(func(c result.Case) bool { return c.Outcome == outcome })
}

func (cs cases) distinct(field func(result.Case) string) []string {
	var values []string
	for _, c := range cs {
		if value := line(field(c)); value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

func (cs cases) whySkipped() string {
	return strings.Join(cs.distinct(func(c result.Case) string { return c.Detail }), "; ")
}

// describe words the cases as the reports do.
func (cs cases) describe() string {
	var lines []string
	for _, c := range cs {
		lines = append(lines, explainCase(c)...)
	}
	return strings.Join(lines, "\n")
}

// explain describes the cases, and then gives each remedy once.
func (cs cases) explain(r *result.Result) string {
	lines := []string{cs.describe()}
	for _, remedy := range cs.where(violated).distinct(func(c result.Case) string { return r.Rule(c.Rule).Remedy }) {
		lines = append(lines, "Remedy: "+remedy)
	}
	return strings.Join(lines, "\n")
}

func explainCase(c result.Case) []string {
	head := describe.Case(&c) + ": " + string(c.Outcome)
	if why := cmp.Or(c.Unseen, c.Detail); why != "" {
		head += ": " + line(why)
	}
	lines := []string{head}
	// What failed the case comes before what was excused, which may be cut.
	findings := slices.SortedStableFunc(slices.Values(c.Findings), func(a, b result.Finding) int {
		return cmp.Compare(a.Exception, b.Exception)
	})
	for _, f := range findings[:min(len(findings), maxFindings)] {
		lines = append(lines, "  "+describe.Finding(&f))
		for _, detail := range describe.Details(&f, maxLine) {
			lines = append(lines, "    "+detail)
		}
	}
	if more := len(findings) - maxFindings; more > 0 {
		lines = append(lines, "  and "+text.Count(more, "more finding"))
	}
	return lines
}

func line(s string) string { return text.Line(s, maxLine) }
