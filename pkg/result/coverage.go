package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	coverageRule = "coverage"
	// The coverage case names this many causes, and this many operators for each.
	causesNamed    = 3
	operatorsNamed = 3
	// maxCause bounds a cause, in bytes.
	maxCause = 200
)

// concludeCoverage makes the coverage case answer for the blocking cases that
// could not be judged through no fault of their operator.
func (r *Result) concludeCoverage() {
	i := slices.IndexFunc(r.Cases, func(c Case) bool { return c.Rule == coverageRule && c.Operator == "" })
	if i < 0 || r.Cases[i].Outcome == Skip {
		return
	}
	coverage := &r.Cases[i]
	var message string
	if unexplained := r.unjudged(coverage.Causes); len(unexplained) > 0 {
		message = unjudgedClause + listCauses(unexplained)
	}
	coverage.setCause(CauseUnjudged, message)
}

// cause is the cases that could not be judged for one reason, each with its
// rule and its operator.
type cause struct {
	why              string
	rules, operators []string
}

// unjudged returns the causes besides the known ones, and first those that kept the
// most cases from being judged.
func (r *Result) unjudged(known []Cause) []*cause {
	var causes []*cause
	byWhy := map[string]*cause{}
	for i := range r.Cases {
		c := &r.Cases[i]
		if !c.Blocking || c.Operator == "" || c.Outcome != Inconclusive || c.Suspect {
			continue
		}
		if !slices.ContainsFunc(c.Causes, func(cause Cause) bool { return !slices.Contains(known, cause) }) {
			continue
		}
		group := byWhy[c.Unseen]
		if group == nil {
			group = &cause{why: c.Unseen}
			byWhy[c.Unseen] = group
			causes = append(causes, group)
		}
		group.rules = append(group.rules, c.Rule)
		group.operators = append(group.operators, c.Operator)
	}
	slices.SortStableFunc(causes, func(a, b *cause) int { return len(b.operators) - len(a.operators) })
	return causes
}

func listCauses(causes []*cause) string {
	var parts []string
	more := 0
	for i, c := range causes {
		if i < causesNamed {
			parts = append(parts, c.String())
		} else {
			more += len(c.operators)
		}
	}
	if more > 0 {
		parts = append(parts, text.Count(more, "more case"))
	}
	return strings.Join(parts, ", nor ")
}

// String reads like "30 operators [available, degraded] (the input has a gap)".
func (c *cause) String() string {
	operators := slices.Compact(slices.Sorted(slices.Values(c.operators)))
	who := text.Count(len(operators), "operator")
	if len(operators) <= operatorsNamed {
		who = strings.Join(operators, ", ")
	}
	rules := slices.Compact(slices.Clone(c.rules))
	return fmt.Sprintf("%s [%s] (%s)", who, strings.Join(rules, ", "), text.Line(c.why, maxCause))
}
