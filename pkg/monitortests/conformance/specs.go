// Package conformance turns a result into Ginkgo specs, and has Gomega matchers
// for one.
//
// Ginkgo builds its tree before any spec runs, and a cluster's operators are
// known only from a run. So [DescribeResult] takes a result that exists already,
// and [DescribeRun] takes the names that you want specs for, and has a spec of
// each rule for all the others.
//
// A spec fails if a blocking case failed or is inconclusive. But an operator's
// inconclusive case fails only if it is Suspect. Otherwise its spec is skipped,
// and the coverage spec fails for it, even where that rule is off: keep that
// spec in any focus. A spec is also skipped if the rule did not apply, or only
// informs and is inconclusive. Excused and informing findings pass, and are
// added to the spec's report.
package conformance

import (
	"context"
	"errors"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/blame"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

var errNothingJudged = errors.New("nothing was judged: there is no result, or it has no cases")

// DescribeResult adds a container with one spec for each rule and operator of a
// result, such as that of monitortests.Check. Call it where you would call Describe.
func DescribeResult(text string, r *result.Result) bool {
	ginkgo.GinkgoHelper()
	return ginkgo.Describe(text, func() {
		if r == nil || len(r.Cases) == 0 {
			ginkgo.It("should have been judged", func() { ginkgo.Fail(errNothingJudged.Error()) })
			return
		}
		for _, c := range blame.Assign(r).Cases {
			ginkgo.It(specName(c.Rule, subject(c.Operator), r.Rule(c.Rule).Sentence), func() { conclude(r, cases{c}) })
		}
	})
}

// DescribeRun adds an Ordered container that calls run once, in a BeforeAll, and
// then has a spec for each rule and each operator named. One more spec for each
// rule covers every other operator, so the list may be short or empty. The specs
// of a named operator that was never seen fail. Rules that are not built in share
// one last spec; DescribeResult gives each of their cases its own.
//
// The container goes on after a failure, which Ginkgo does not allow inside
// another Ordered container. For labels or Serial, put it in a plain Describe.
func DescribeRun(text string, run func(context.Context) *result.Result, operators ...string) bool {
	ginkgo.GinkgoHelper()
	operators = slices.Compact(slices.Sorted(slices.Values(operators)))
	return ginkgo.Describe(text, ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		var r *result.Result
		ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
			r = run(ctx)
			if r == nil || len(r.Cases) == 0 {
				ginkgo.Fail(errNothingJudged.Error())
			}
			r = blame.Assign(r)
		})
		for _, rule := range rules.Builtin() {
			wholeRun := vocabulary.RuleNamed(rule.Name).WholeRun
			named := operators
			if wholeRun {
				named = []string{""}
			}
			for _, operator := range named {
				ginkgo.It(specName(rule.Name, subject(operator), rule.Sentence), func() {
					if rule.Name != "coverage" && !r.Judges(operator) {
						ginkgo.Skip("Only some operators were judged.")
					}
					ofRule := func(c result.Case) bool { return c.Rule == rule.Name }
					if wholeRun && !slices.ContainsFunc(r.Cases, ofRule) {
						ginkgo.Skip("The result has no such rule.")
					}
					selected, err := casesOf(r, rule.Name, operator)
					if err != nil {
						ginkgo.Fail(err.Error())
					}
					conclude(r, selected)
				})
			}
			if !wholeRun {
				ginkgo.It(specName(rule.Name, everyOther(operators), rule.Sentence), func() {
					conclude(r, cases(r.Cases).where(func(c result.Case) bool {
						return c.Rule == rule.Name && !slices.Contains(operators, c.Operator)
					}))
				})
			}
		}
		// Specs are made before the run, so rules that are added to it share one.
		ginkgo.It("[added rules] every operator should keep to the rules that are not built in", func() {
			conclude(r, cases(r.Cases).where(func(c result.Case) bool {
				return !slices.Contains(vocabulary.RuleNames(), c.Rule)
			}))
		})
	})
}

func specName(rule, subject, sentence string) string { return "[" + rule + "] " + subject + sentence }

func subject(operator string) string {
	if operator == "" {
		return ""
	}
	return "clusteroperator/" + line(operator) + " "
}

func everyOther(operators []string) string {
	if len(operators) == 0 {
		return "every operator "
	}
	return "every other operator "
}

// conclude ends the running spec as its cases say.
func conclude(r *result.Result, all cases) {
	ginkgo.GinkgoHelper()
	if noted := all.where(func(c result.Case) bool { return !blocks(c) && len(c.Findings) > 0 }); len(noted) > 0 {
		ginkgo.AddReportEntry("Findings that do not decide the verdict", noted.explain(r))
	}
	blocking, unseen := all.where(blocks), all.with(result.Inconclusive)
	switch {
	case len(blocking) > 0:
		ginkgo.Fail(blocking.explain(r))
	case len(unseen) > 0:
		ginkgo.Skip(unseen.describe())
	case len(all) == 0:
		ginkgo.Skip("Nothing else was judged.")
	case len(all.with(result.Skip)) == len(all):
		ginkgo.Skip(all.whySkipped())
	}
}
