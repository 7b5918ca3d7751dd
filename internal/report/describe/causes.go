package describe

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// causesShown is how many causes with no sign against an operator are shown apart.
const causesShown = 4

// Causes groups the inconclusive cases that are blocking, or those that are not. Their
// text is as the result has it.
//
// One gap can give each operator a cause in words of its own, such as its own times.
// So where there are many, the rarest with no sign against the operator are folded into one.
func Causes(r *result.Result, blocking bool) []result.CauseGroup {
	groups := r.ByCause(func(c *result.Case) bool { return c.Blocking == blocking && c.Outcome == result.Inconclusive })
	first := slices.IndexFunc(groups, func(g result.CauseGroup) bool { return !g.Suspect && g.WholeRun() == nil })
	kept := first + causesShown
	if first < 0 || len(groups) <= kept+1 {
		return groups
	}
	example := groups[kept]
	rest := result.CauseGroup{Why: fmt.Sprintf("%s, all in result.json; for %s, %s",
		text.Count(len(groups)-kept, "other cause"), example.Cases[0].Operator, example.Why)}
	for _, g := range groups[kept:] {
		rest.Cases = append(rest.Cases, g.Cases...)
	}
	return append(groups[:kept], rest)
}
