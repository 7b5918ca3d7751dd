package describe

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// causesPerRule is how many causes a rule may have before the rest are folded.
const causesPerRule = 4

// Cause is why blocking cases of one rule are inconclusive. Its text is as the
// result has it.
type Cause struct {
	Rule, Why string
	// Operators is empty for a rule about the whole run.
	Operators []string
	// Suspect is set if there is a sign against these operators.
	Suspect bool
}

// Causes groups the blocking inconclusive cases, and puts the whole run's first
// since it often explains the rest.
//
// One gap can give each operator a cause in words of its own, such as its own
// times. So where a rule has many, those with no sign against the operator are
// folded into one.
func Causes(r *result.Result) []Cause {
	var wholeRun, causes []Cause
	var rules []string
	byRule := map[string][]*result.Case{}
	for i := range r.Cases {
		c := &r.Cases[i]
		if !c.Blocking || c.Outcome != result.Inconclusive {
			continue
		}
		if c.Operator == "" {
			wholeRun = append(wholeRun, Cause{Rule: c.Rule, Why: c.Unseen})
			continue
		}
		if byRule[c.Rule] == nil {
			rules = append(rules, c.Rule)
		}
		byRule[c.Rule] = append(byRule[c.Rule], c)
	}
	for _, rule := range rules {
		causes = append(causes, grouped(byRule[rule], true)...)
		causes = append(causes, folded(grouped(byRule[rule], false))...)
	}
	return append(wholeRun, causes...)
}

// grouped takes the cases that are suspect, or the others, and returns their
// causes, the most widespread first.
func grouped(cases []*result.Case, suspect bool) []Cause {
	var causes []Cause
	index := map[string]int{}
	for _, c := range cases {
		if c.Suspect != suspect {
			continue
		}
		i, known := index[c.Unseen]
		if !known {
			i = len(causes)
			index[c.Unseen] = i
			causes = append(causes, Cause{Rule: c.Rule, Why: c.Unseen, Suspect: suspect})
		}
		causes[i].Operators = append(causes[i].Operators, c.Operator)
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return len(b.Operators) - len(a.Operators) })
	return causes
}

// folded keeps the most widespread cause, and makes one of all the others.
func folded(causes []Cause) []Cause {
	if len(causes) <= causesPerRule {
		return causes
	}
	example := causes[1]
	rest := Cause{Rule: example.Rule, Why: fmt.Sprintf("%s, all in result.json; for %s, %s",
		text.Count(len(causes)-1, "other cause"), example.Operators[0], example.Why)}
	for _, c := range causes[1:] {
		rest.Operators = append(rest.Operators, c.Operators...)
	}
	return []Cause{causes[0], rest}
}
