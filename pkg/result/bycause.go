package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// operatorsNamed is how many operators a group names before it only counts them.
const operatorsNamed = 3

// CauseGroup is the cases that are inconclusive, or skipped, for one reason.
type CauseGroup struct {
	Why string
	// Suspect is set if there is a sign against these operators.
	Suspect bool
	// Cases are in the result's order.
	Cases []*Case
}

// ByCause groups the wanted cases by why they were not judged. Groups with a case about
// the whole run come first, since those often explain the rest, then those with a sign
// against an operator, and then the largest.
func (r *Result) ByCause(wanted func(*Case) bool) []CauseGroup {
	type key struct {
		why     string
		suspect bool
	}
	var groups []CauseGroup
	index := map[key]int{}
	for i := range r.Cases {
		c := &r.Cases[i]
		if !wanted(c) {
			continue
		}
		k := key{c.Unseen, c.Suspect}
		if c.Outcome == Skip {
			k.why = c.Detail
		}
		if _, known := index[k]; !known {
			index[k], groups = len(groups), append(groups, CauseGroup{Why: k.why, Suspect: k.suspect})
		}
		groups[index[k]].Cases = append(groups[index[k]].Cases, c)
	}
	weight := func(g CauseGroup) int {
		switch {
		case g.WholeRun() != nil:
			return 3 * len(r.Cases)
		case g.Suspect:
			return len(r.Cases) + len(g.Cases)
		}
		return len(g.Cases)
	}
	slices.SortStableFunc(groups, func(a, b CauseGroup) int { return weight(b) - weight(a) })
	return groups
}

// WholeRun lists the rules of the cases that are about no operator.
func (g CauseGroup) WholeRun() []string { return g.rules(true) }

// Rules lists those of the operators' cases.
func (g CauseGroup) Rules() []string { return g.rules(false) }

func (g CauseGroup) rules(wholeRun bool) []string {
	var rules []string
	for _, c := range g.Cases {
		if (c.Operator == "") == wholeRun && !slices.Contains(rules, c.Rule) {
			rules = append(rules, c.Rule)
		}
	}
	return rules
}

// Operators lists each once, sorted.
func (g CauseGroup) Operators() []string {
	var operators []string
	for _, c := range g.Cases {
		if c.Operator != "" {
			operators = append(operators, c.Operator)
		}
	}
	slices.Sort(operators)
	return slices.Compact(operators)
}

// Subject names the operators' cases, as in "30 operators [available, degraded]". It is "" if there are none.
func (g CauseGroup) Subject() string {
	operators := g.Operators()
	who := strings.Join(operators, ", ")
	if len(operators) == 0 {
		return ""
	} else if len(operators) > operatorsNamed {
		who = text.Count(len(operators), "operator")
	}
	return fmt.Sprintf("%s [%s]", who, strings.Join(g.Rules(), ", "))
}
