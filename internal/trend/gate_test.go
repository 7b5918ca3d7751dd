package trend_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/nightly"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// ofDNS is a run with one blocking case, whose finding is excused if it names an exception.
func ofDNS(findings ...result.Finding) *result.Result {
	r := withCase(result.Pass, true)
	r.Cases[0].Findings = findings
	r.Conclude()
	return r
}

var _ = Describe("The gate", func() {
	now, before := nightly.Job{}, nightly.Job{Baseline: true}
	blip, outage := result.Finding{Reasons: []string{"A"}, Exception: "known"}, result.Finding{Reasons: []string{"A"}}

	It("fails a night whose runs each fail another case, and names them", func() {
		var night []trend.Run
		for i := range 20 {
			night = append(night, nightly.Job{Degraded: append(make([]float64, i), 1)}.Runs(random, 1)...)
		}
		report := nightly.Compare(before.Runs(random, 40), night)
		Expect(report.Verdict).To(Equal(result.Fail))
		Expect(report.Regressions).To(HaveExactElements(And(
			HaveField("Kind", trend.MoreRunsFail), HaveField("Owner", HavePrefix(nightly.Operator(0))),
			HaveField("Runs", And(HaveLen(20), HaveEach(HaveField("What", ContainSubstring("[degraded]"))))))))
	})

	It("fails a known blip that no exception excuses any more", func() {
		Expect(nightly.Compare(alike(ofDNS(blip), 40, true), alike(ofDNS(outage), 10, false)).Regressions).To(
			HaveExactElements(And(
				HaveField("Detail", HavePrefix("failed with no excuse in 10 of 10")), HaveField("Owner", "DNS"))))
	})

	unreadable := func(runs int, baseline bool) []trend.Skipped {
		return slices.Repeat([]trend.Skipped{{Kind: trend.Broken, Unjudged: 1, Baseline: baseline}}, runs)
	}
	unsure := &result.Result{Verdict: result.Inconclusive}

	DescribeTable("with runs that could not be judged",
		func(good, lost, baselineGood, baselineLost int, verdict result.Outcome) {
			runs := slices.Concat(before.Runs(random, baselineGood), now.Runs(random, good))
			skipped := slices.Concat(unreadable(lost, false), unreadable(baselineLost, true))
			Expect(trend.New(runs, skipped, trend.Options{Compare: true}).Verdict).To(Equal(verdict), "unreadable")
			Expect(nightly.Compare(runs, alike(unsure, lost, false), alike(unsure, baselineLost, true)).Verdict).To(
				Equal(verdict), "inconclusive")
		},
		Entry("cannot pass if most are lost", 6, 20, 100, 0, result.Inconclusive),
		Entry("cannot pass if a few would be a regression", 17, 3, 100, 0, result.Inconclusive),
		Entry("cannot pass if the baseline loses as many only by being longer", 6, 20, 200, 20, result.Inconclusive),
		Entry("passes if they are too few to matter", 18, 2, 100, 0, result.Pass),
		Entry("passes if the baseline loses as many", 10, 10, 50, 50, result.Pass),
		Entry("passes if it loses nearly as many", 12, 8, 70, 30, result.Pass),
	)

	It("cannot pass if one lost run would tip a case over", func() {
		runs := slices.Concat(failing(before, 0, 100), failing(now, 2, 20))
		Expect(trend.New(runs, unreadable(1, false), trend.Options{Compare: true})).To(And(
			HaveField("Verdict", result.Inconclusive), HaveField("Unjudged.Detail", HavePrefix("1 of 21 runs"))))
	})

	It("does not let a standing failure hide that other cases were not seen", func() {
		failed := func(causes ...result.Cause) *result.Result {
			r := ofDNS(outage)
			r.Cases = append(r.Cases, result.Case{Rule: "available", Operator: "etcd", Blocking: true, Causes: causes})
			r.Conclude()
			return r
		}
		seen, unseen := failed(), failed(result.Cause{Code: result.CauseGap, Message: "a watch broke"})
		Expect(nightly.Compare(alike(seen, 40, true), alike(unseen, 20, false))).To(And(
			HaveField("Verdict", result.Inconclusive),
			HaveField("Unjudged.Detail", HavePrefix("etcd [available] could not be judged in 20 of 20 runs"))))
		Expect(nightly.Compare(alike(seen, 40, true), alike(seen, 18, false), alike(unseen, 2, false)).Verdict).To(
			Equal(result.Pass), "too few to matter")
		Expect(nightly.Compare(alike(seen, 20, true), alike(unseen, 20, true), alike(seen, 10, false),
			alike(unseen, 10, false)).Verdict).To(Equal(result.Pass), "the baseline loses as many")
	})

	It("still fails on what was seen, however much was lost", func() {
		runs := slices.Concat(failing(before, 0, 100), failing(now, 6, 6))
		Expect(trend.New(runs, unreadable(20, false), trend.Options{Compare: true}).Verdict).To(Equal(result.Fail))
	})

	Describe("with upgrades that end early", func() {
		endingEarly := func(state result.TurnState, findings ...result.Finding) *result.Result {
			r := ofDNS(findings...)
			r.Upgrades, r.Turns = []result.Upgrade{{}}, []result.Turn{{Operator: "dns", State: state}}
			r.Cases[0].Causes = []result.Cause{{Code: result.CauseEarlyEnd, Message: "the input ends"}}
			r.Conclude()
			return r
		}

		DescribeTable("counts those that did not fail a case, since it counts those that did",
			func(state result.TurnState) {
				runs := slices.Concat(alike(endingEarly(state), 7, false),
					alike(endingEarly(state, outage), 1, false), alike(endingEarly(state, blip), 2, false))
				Expect(trend.New(runs, nil, trend.Options{}).Cases).To(HaveExactElements(And(
					HaveField("Judged", 10), HaveField("Failed", 1), HaveField("Excused", 2))))
			},
			Entry("after the operator's turn", result.TurnDone), Entry("before it", result.TurnWaiting),
		)

		It("leaves out one that has another cause too", func() {
			r := endingEarly(result.TurnDone)
			r.Cases[0].Causes = append(r.Cases[0].Causes, result.Cause{Code: result.CauseGap})
			Expect(trend.New(alike(r, 1, false), nil, trend.Options{}).Cases[0]).To(HaveField("Judged", 0))
		})

		It("does not blame an operator that fails as often as before", func() {
			report := nightly.Compare(alike(ofDNS(), 80, true), alike(ofDNS(outage), 20, true),
				alike(endingEarly(result.TurnDone), 16, false), alike(endingEarly(result.TurnDone, outage), 4, false))
			Expect(report.Regressions).To(BeEmpty())
		})
	})

	DescribeTable("lists what is new, from a single run",
		func(was, is *result.Result, detail string) {
			Expect(nightly.Compare(alike(was, 20, true), alike(is, 1, false)).New).To(
				HaveExactElements(And(HaveField("Owner", "DNS"), HaveField("Detail", HaveSuffix(detail)))))
		},
		Entry("a failure", ofDNS(), ofDNS(outage), "in none of the baseline's 20 runs"),
		Entry("an excuse that no longer holds", ofDNS(blip), ofDNS(outage), "was always excused"),
		Entry("a reason", ofDNS(outage), ofDNS(result.Finding{Reasons: []string{"A", "B"}}), "the baseline lacks: B"),
	)

	It("dates a failure from the baseline, and does not call it new", func() {
		old := failing(before, 20, 20)
		report := nightly.Compare(old, failing(now, 5, 5))
		Expect(report.New).To(BeEmpty())
		Expect(report.Cases[0].FirstSeen).To(Equal(old[0].From))
	})

	It("holds each run to its own limit", func() {
		large := withTurn(5000)
		large.Turns[0].LimitSeconds = 0
		Expect(trend.New(slices.Concat(alike(withTurn(2700), 1, false), alike(large, 1, false)), nil, trend.Options{}).Turns).
			To(HaveExactElements(And(HaveField("Over", 1), HaveField("ShareOfLimit", 1.5), HaveField("MaxSeconds", 5000.0))))
	})
})
