package junit_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func unseen(operator string) result.Case {
	c := degraded(operator)
	c.Unseen = "history was lost"
	return c
}

func skipWith(reason string) OmegaMatcher {
	return And(HaveField("Failure", BeNil()), HaveField("Skipped.Message", ContainSubstring(reason)))
}

func failAsInconclusive(reason string) OmegaMatcher {
	return And(HaveField("Skipped", BeNil()), HaveField("Failure.Type", "inconclusive"),
		HaveField("Failure.Message", ContainSubstring(reason)))
}

var _ = Describe("The blame for an inconclusive case", func() {
	coverage := result.Case{Rule: "coverage", Blocking: true}
	off := result.Case{Rule: "coverage", Outcome: result.Skip, Detail: "the policy turns this rule off"}
	pass := And(HaveField("Failure", BeNil()), HaveField("Skipped", BeNil()))
	const unjudged = "could not judge dns [degraded] (history was lost)"

	DescribeTable("goes to coverage", func(coverage result.Case) {
		r := run(unseen("dns"), coverage)
		Expect(tests(r)).To(HaveExactElements(skipWith("history was lost"), failAsInconclusive(unjudged)))
		Expect(r).To(Equal(run(unseen("dns"), coverage)), "the result must be left alone")
	}, Entry("if blocking", coverage), Entry("if informing", informing(coverage)), Entry("if off", off))

	It("goes to coverage in a saved result whose coverage passed", func() {
		r := run(unseen("dns"), coverage)
		r.Cases[1].Outcome, r.Cases[1].Unseen = result.Pass, ""
		Expect(tests(r)).To(HaveExactElements(skipWith("history was lost"), failAsInconclusive(unjudged)))
	})

	It("goes to an operator with a sign against it, and to nobody else", func() {
		suspect := unseen("dns")
		suspect.Suspect = true
		Expect(tests(run(suspect, coverage))).To(HaveExactElements(failAsInconclusive("history was lost"), pass))
	})

	It("spares an operator whose known finding could still clear", func() {
		f := outage("known")
		f.Open, f.Excusable = true, true
		f.NearMisses = []result.NearMiss{{ID: "its-id", Field: "persistent", Detail: "it waits for 10m"}}
		all := tests(run(degraded("dns", f), coverage))
		Expect(all).To(HaveExactElements(skipWith("only if it clears in time"), failAsInconclusive("dns [degraded]")))
		Expect(all[0].Output).To(HaveValue(ContainSubstring("exception its-id excuses it if it clears in time")))
	})

	It("leaves coverage off in a run that fails anyway", func() {
		Expect(tests(run(degraded("etcd", outage("quorum")), unseen("dns"), off))).To(HaveExactElements(
			HaveField("Failure.Type", "fail"), skipWith("history was lost"), skipWith("turns this rule off")))
	})

	It("goes to nobody if the case only informs", func() {
		Expect(tests(run(informing(unseen("etcd")), coverage))).To(HaveExactElements(skipWith("history was lost"), pass))
	})

	It("stays with the operator in a result that has no coverage case", func() {
		Expect(tests(run(unseen("dns")))).To(HaveExactElements(failAsInconclusive("history was lost")))
	})
})
