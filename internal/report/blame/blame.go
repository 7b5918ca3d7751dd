// Package blame decides whose test fails for a case that could not be judged,
// so that JUnit and the Ginkgo specs agree.
package blame

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Assign returns a copy of r in which a case is Blocking only if its test may
// fail. An inconclusive case with no sign against its operator is not: the
// coverage case answers for it.
//
// An inconclusive verdict always leaves a test that fails. So coverage answers
// even if the policy made it informing or turned it off, and in a result with
// no coverage case the operators' cases stay as they are.
func Assign(r *result.Result) *result.Result {
	i := slices.IndexFunc(r.Cases, func(c result.Case) bool { return c.Rule == "coverage" && c.Operator == "" })
	if i < 0 || !slices.ContainsFunc(r.Cases, blameless) {
		return r
	}
	assigned := *r
	assigned.Cases = slices.Clone(r.Cases)
	if r.Cases[i].Blocking || r.Verdict != result.Fail {
		assigned.Cases[i] = enforced(r.Cases, i)
	}
	for k, c := range assigned.Cases {
		if blameless(c) {
			assigned.Cases[k].Blocking = false
		}
	}
	return &assigned
}

func blameless(c result.Case) bool {
	return c.Blocking && c.Operator != "" && c.Outcome == result.Inconclusive && !c.Suspect
}

// enforced returns the coverage case as it would be if it were blocking.
func enforced(cases []result.Case, coverage int) result.Case {
	strict := result.Result{Cases: slices.Clone(cases)}
	c := &strict.Cases[coverage]
	if !c.Blocking {
		c.Detail = "The policy does not enforce this rule, but the cases that could not be judged are blocking."
	}
	c.Blocking, c.Outcome = true, result.Inconclusive
	strict.Conclude()
	return *c
}
