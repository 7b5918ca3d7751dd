package conformance_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests/conformance"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func TestConformance(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Specs and matchers")
}

var (
	outage = result.Finding{Condition: "Degraded=True", Reasons: []string{"NoQuorum"}, Message: "1 of 3\x1b[2J members"}
	known  = result.Finding{Condition: "Degraded=True", Exception: "known"}

	passing = result.Case{Rule: "degraded", Operator: "dns", Blocking: true}
	failing = result.Case{Rule: "degraded", Operator: "etcd", Blocking: true, Findings: []result.Finding{outage}}
	excused = result.Case{Rule: "degraded", Operator: "console", Blocking: true, Findings: []result.Finding{known}}
	unseen  = result.Case{Rule: "degraded", Operator: "network", Blocking: true, Unseen: "history was lost"}
	skipped = result.Case{
		Rule: "degraded", Operator: "olm", Blocking: true, Outcome: result.Skip, Detail: "it is a single node",
	}
	informing = result.Case{Rule: "degraded", Operator: "ingress", Findings: []result.Finding{outage}}
	covered   = result.Case{Rule: "coverage", Blocking: true}
)

func resultOf(cases ...result.Case) *result.Result {
	r := &result.Result{Rules: []result.Rule{{Name: "degraded", Remedy: "Fix it."}}, Cases: cases}
	r.Conclude()
	return r
}

// complaints returns the failures of To and of NotTo, each "" if it held.
func complaints(r *result.Result, matcher types.GomegaMatcher) (to, notTo string) {
	NewGomega(func(message string, _ ...int) { to = message }).Expect(r).To(matcher)
	NewGomega(func(message string, _ ...int) { notTo = message }).Expect(r).NotTo(matcher)
	return to, notTo
}

var _ = Describe("A matcher", func() {
	DescribeTable("holds", func(r *result.Result, matcher types.GomegaMatcher, negated string) {
		to, notTo := complaints(r, matcher)
		Expect(to).To(BeEmpty())
		Expect(notTo).To(ContainSubstring(negated))
	},
		Entry("on a run with only excused and informing findings", resultOf(excused, informing),
			conformance.Conform(), "not to conform, but:\nPASS"),
		Entry("for an operator beside one that failed", resultOf(passing, failing),
			conformance.PassRule("degraded", "dns"), "dns [degraded]: pass"),
		Entry("for all, if the rule applied to any", resultOf(excused, skipped),
			conformance.PassRule("degraded"), "excused by known"),
		Entry("for a rule about the whole run", resultOf(covered),
			conformance.PassRule("coverage"), "the run not to pass coverage"),
	)

	DescribeTable("fails, and holds negated,", func(r *result.Result, matcher types.GomegaMatcher) {
		to, notTo := complaints(r, matcher)
		Expect(to).To(And(
			ContainSubstring("[degraded]: fail\n  Degraded=True (NoQuorum)"),
			ContainSubstring("message: 1 of 3"),
			HaveSuffix("Remedy: Fix it."),
			Not(ContainSubstring("dns")), Not(ContainSubstring("\x1b")),
		))
		Expect(notTo).To(BeEmpty())
	},
		Entry("on a failed run", resultOf(passing, failing), conformance.Conform()),
		Entry("if one operator failed, whatever was seen of another", resultOf(passing, failing, unseen),
			conformance.PassRule("degraded")),
		Entry("on an informing rule that it names", resultOf(informing), conformance.PassRule("degraded", "ingress")),
	)

	DescribeTable("fails either way", func(r *result.Result, matcher types.GomegaMatcher, message string) {
		for _, m := range []types.GomegaMatcher{matcher, Not(matcher)} {
			to, notTo := complaints(r, m)
			Expect([]string{to, notTo}).To(HaveEach(ContainSubstring(message)))
		}
	},
		Entry("on an inconclusive run", resultOf(passing, unseen),
			conformance.Conform(), "network [degraded]: inconclusive: history was lost"),
		Entry("on an inconclusive case", resultOf(passing, unseen), conformance.PassRule("degraded"), "history was lost"),
		Entry("if the rule did not apply", resultOf(skipped), conformance.PassRule("degraded"), "it is a single node"),
		Entry("on a misspelt rule", resultOf(passing), conformance.PassRule("degradd"), `did you mean "degraded"?`),
		Entry("if one operator was not seen", resultOf(passing),
			conformance.PassRule("degraded", "dns", "storage"), `unknown operator "storage"`),
		Entry("on an operator for the whole run's rule", resultOf(covered),
			conformance.PassRule("coverage", "dns"), "name no operator"),
		Entry("on no result", nil, conformance.Conform(), "nothing was judged"),
		Entry("on an empty result", resultOf(), conformance.Conform(), "nothing was judged"),
	)

	It("refuses anything but a result", func() {
		_, err := conformance.Conform().Match(result.Pass)
		Expect(err).To(MatchError(ContainSubstring("expected a *result.Result")))
	})

	It("shows what failed a case ahead of many excused findings", func() {
		c := failing
		for range 20 {
			c.Findings = append([]result.Finding{known}, c.Findings...)
		}
		to, _ := complaints(resultOf(c), conformance.Conform())
		Expect(to).To(And(ContainSubstring("NoQuorum"), ContainSubstring("and 11 more findings")))
	})
})
