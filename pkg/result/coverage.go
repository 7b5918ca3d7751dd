package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	coverageRule = "coverage"
	// causesNamed is how many causes the coverage case names.
	causesNamed = 3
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

// unjudged groups the cases that have a cause besides the known ones.
func (r *Result) unjudged(known []Cause) []CauseGroup {
	return r.ByCause(func(c *Case) bool {
		return c.Blocking && c.Operator != "" && c.Outcome == Inconclusive && !c.Suspect &&
			slices.ContainsFunc(c.Causes, func(cause Cause) bool { return !slices.Contains(known, cause) })
	})
}

func listCauses(groups []CauseGroup) string {
	var parts []string
	more := 0
	for i, g := range groups {
		if i < causesNamed {
			parts = append(parts, fmt.Sprintf("%s (%s)", g.Subject(), text.Line(g.Why, maxCause)))
		} else {
			more += len(g.Cases)
		}
	}
	if more > 0 {
		parts = append(parts, text.Count(more, "more case"))
	}
	return strings.Join(parts, ", nor ")
}
