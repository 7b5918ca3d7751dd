package trend_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/nightly"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("Upgrades that are not seen to finish", func() {
	now, before := nightly.Job{}, nightly.Job{Baseline: true}
	inconclusive := func(scope string, upgrades ...result.Upgrade) *result.Result {
		cluster := result.Cluster{Releases: []string{"4.21"}}
		return &result.Result{Verdict: result.Inconclusive, Scope: scope, Cluster: cluster, Upgrades: upgrades}
	}
	hung := inconclusive("upgrade", result.Upgrade{})

	DescribeTable("are a regression, though the other half of the runs would be enough to pass",
		func(r *result.Result) {
			report := nightly.Compare(before.Runs(random, 100), now.Runs(random, 10), alike(r, 10, false))
			Expect(report.Verdict).To(Equal(result.Fail))
			Expect(report.Regressions).To(HaveExactElements(And(HaveField("Kind", trend.Unfinished),
				HaveField("Detail", HavePrefix("saw no upgrade finish in 10 of 20 runs (50%), against 0 of 100")))))
		},
		Entry("if they hang", hung),
		Entry("if they never begin", inconclusive("upgrade")),
	)

	It("are not taken from runs that never saw the ClusterVersion", func() {
		blind := &result.Result{Verdict: result.Inconclusive, Scope: "upgrade"}
		report := nightly.Compare(before.Runs(random, 100), now.Runs(random, 10), alike(blind, 10, false))
		Expect(report.Regressions).To(BeEmpty())
	})

	It("are not looked for in runs that need none", func() {
		report := nightly.Compare(before.Runs(random, 100), now.Runs(random, 10), alike(inconclusive("all"), 10, false))
		Expect(report.Regressions).To(BeEmpty())
	})

	DescribeTable("pass",
		func(was, is int) {
			Expect(nightly.Compare(
				before.Runs(random, 100-was), alike(hung, was, true), now.Runs(random, 20-is), alike(hung, is, false),
			).Verdict).To(Equal(result.Pass))
		},
		Entry("if they are rare", 0, 2), Entry("if they were as common before", 30, 7),
	)

	It("cannot pass on a platform that the baseline lacks", func() {
		now, before := nightly.Job{Platform: "AWS"}, nightly.Job{Platform: "AWS", Baseline: true}
		Expect(nightly.Compare(before.Runs(random, 100), now.Runs(random, 20), alike(hung, 1, false))).To(And(
			HaveField("Verdict", result.Inconclusive),
			HaveField("TooFew.Detail", ContainSubstring("saw no upgrade finish in 1 of 1"))))
	})
})
