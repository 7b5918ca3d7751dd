package trend_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/nightly"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestTrend(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Trend")
}

var random *rand.Rand

var _ = BeforeEach(func() { random = rand.New(rand.NewPCG(1, 2)) })

// failing makes runs of which exactly so many fail the first operator's case.
func failing(job nightly.Job, failures, runs int) []trend.Run {
	clean := job.Runs(random, runs-failures)
	job.Degraded = []float64{1}
	return append(clean, job.Runs(random, failures)...)
}

// alike makes runs that all have this result.
func alike(r *result.Result, runs int, baseline bool) []trend.Run {
	run := trend.Run{
		Info: trend.Info{Verdict: r.Verdict, Baseline: baseline},
		Kept: trend.Summarizer{Policy: new(rules.DefaultPolicy())}.Summarize(r),
	}
	return slices.Repeat([]trend.Run{run}, runs)
}

func withCase(outcome result.Outcome, blocking bool) *result.Result {
	return &result.Result{
		Verdict: outcome,
		Cases:   []result.Case{{Rule: "degraded", Operator: "dns", Outcome: outcome, Blocking: blocking}},
	}
}

func withTurn(seconds float64) *result.Result {
	r := withCase(result.Pass, true)
	r.Turns = []result.Turn{{Operator: "etcd", State: result.TurnDone, LongestSeconds: seconds, LimitSeconds: 1800}}
	return r
}

var _ = Describe("A tally", func() {
	tally := func(runs ...[]trend.Run) trend.Tally {
		return trend.New(slices.Concat(runs...), nil, trend.Options{}).Tally
	}

	It("leaves a run that could not tell out of the denominator", func() {
		var runs []trend.Run
		outcomes := []result.Outcome{
			result.Pass, result.Pass, result.Fail, result.Excused, result.Skip, result.Inconclusive,
		}
		for _, outcome := range outcomes {
			runs = append(runs, alike(withCase(outcome, true), 1, false)...)
		}
		Expect(tally(runs).Cases).To(HaveExactElements(And(
			HaveField("Judged", 4), HaveField("Failed", 1), HaveField("Excused", 1),
			HaveField("Inconclusive", 1), HaveField("Estimate", 0.5))))
	})

	DescribeTable("of an upgrade that stopped short",
		func(outcome result.Outcome, judged int, states ...result.TurnState) {
			r := withCase(outcome, true)
			r.Upgrades = []result.Upgrade{{}}
			r.Cases = append(r.Cases, result.Case{Rule: "time-limit", Operator: "dns", Outcome: result.Skip})
			for _, state := range states {
				r.Turns = append(r.Turns, result.Turn{Operator: "dns", State: state})
			}
			Expect(tally(alike(r, 1, false)).Cases[0]).To(And(HaveField("Rule", "degraded"), HaveField("Judged", judged)))
		},
		Entry("leaves out the pass of an operator whose turn never came", result.Pass, 0, result.TurnWaiting),
		Entry("does so for the first release's result", result.Pass, 0),
		Entry("counts its failure", result.Fail, 1, result.TurnWaiting),
		Entry("counts the pass of one that had a turn", result.Pass, 1, result.TurnDone, result.TurnWaiting),
	)

	It("says when a case was first and last seen", func() {
		runs := nightly.Job{}.Runs(random, 5)
		for _, i := range []int{1, 3} {
			runs[i].Kept = failing(nightly.Job{}, 1, 1)[0].Kept
		}
		Expect(tally(runs).Cases[0]).To(And(HaveField("FirstSeen", runs[1].From), HaveField("LastSeen", runs[3].From)))
	})

	It("has the interval that the closed forms give", func() {
		// 1 - 0.025^(1/10)
		Expect(trend.RateOf(0, 10)).To(And(HaveField("Low", 0.0), HaveField("High", BeNumerically("~", 0.3085, 1e-4))))
		// 1 - 0.975^(1/10)
		Expect(trend.RateOf(1, 10).Low).To(BeNumerically("~", 0.002529, 1e-6))
		// As in the usual tables.
		Expect(trend.RateOf(4, 20)).To(And(
			HaveField("Low", BeNumerically("~", 0.0573, 1e-4)), HaveField("High", BeNumerically("~", 0.4366, 1e-4))))
		Expect(trend.RateOf(10, 10)).To(And(HaveField("Low", BeNumerically("~", 0.6915, 1e-4)), HaveField("High", 1.0)))
	})

	It("gives the median, the 95th percentile and the longest turn", func() {
		var runs []trend.Run
		for _, i := range random.Perm(100) {
			runs = append(runs, alike(withTurn(float64(i+1)), 1, false)...)
		}
		Expect(tally(runs).Turns).To(HaveExactElements(HaveField("Durations",
			trend.Durations{
				Timed: 100, P50Seconds: 50, P95Seconds: 95, MaxSeconds: 100, ShareOfLimit: 100.0 / 1800, LimitSeconds: 1800,
			})))
	})

	It("times a turn that never ended only once it is over its limit", func() {
		r := &result.Result{Turns: []result.Turn{
			{Operator: "dns", State: result.TurnRunning, ShortestSeconds: 60, LongestSeconds: 9000, LimitSeconds: 1800},
			{Operator: "etcd", State: result.TurnRunning, ShortestSeconds: 2000, LongestSeconds: 9000, LimitSeconds: 1800},
		}}
		Expect(tally(alike(r, 1, false)).Turns).To(
			HaveExactElements(And(HaveField("Operator", "etcd"), HaveField("MaxSeconds", 2000.0))))
	})
})

var _ = Describe("A comparison", func() {
	now, before := nightly.Job{}, nightly.Job{Baseline: true}

	It("rarely raises a false alarm, and finds a real rise", func() {
		ours, sippy := nightly.Simulate(0, 100)
		Expect(ours).To(And(
			HaveField("FalseAlarms", BeNumerically("<=", 0.05)),
			HaveField("AlarmsWithLosses", BeNumerically("<=", 0.05)),
			HaveField("Found", BeNumerically(">=", 0.9)),
		))
		Expect(sippy.FalseAlarms).To(BeNumerically(">", 0.15),
			"the runs must be noisy enough to fool a rule with no correction")
	})

	It("gives Fisher's own p-value where only one case ever fails", func() {
		// All 3 failures fall on the 5 runs, of 25: 10 of the 2,300 ways.
		Expect(nightly.Compare(failing(before, 0, 20), failing(now, 3, 5)).Regressions).To(
			HaveExactElements(HaveField("P", BeNumerically("~", 10.0/2300, 1e-12))))
	})

	It("takes an improvement for no regression", func() {
		Expect(nightly.Compare(failing(before, 60, 100), failing(now, 0, 20)).Verdict).To(Equal(result.Pass))
	})

	It("reports an informing rule's regression, and passes", func() {
		worse := withCase(result.Fail, false)
		worse.Verdict = result.Pass
		Expect(nightly.Compare(alike(withCase(result.Pass, false), 50, true), alike(worse, 20, false))).To(
			And(HaveField("Verdict", result.Pass), HaveField("Regressions", HaveExactElements(HaveField("Blocking", false)))))
	})

	Describe("across platforms", func() {
		on := func(platform string, job nightly.Job, slowdown ...float64) nightly.Job {
			job.Platform, job.Slowdown = platform, slowdown
			return job
		}

		It("is not fooled by more runs of the worse one", func() {
			Expect(nightly.Compare(
				failing(on("AWS", before), 0, 90), failing(on("Metal", before, 1), 6, 10),
				failing(on("AWS", now), 0, 2), failing(on("Metal", now, 1), 11, 18),
			)).To(And(HaveField("Regressions", BeEmpty()), HaveField("Verdict", result.Pass)))
		})

		It("finds a regression that more runs of the better one would hide", func() {
			Expect(nightly.Compare(
				failing(on("AWS", before), 0, 50), failing(on("Metal", before), 40, 50), failing(on("AWS", now), 8, 20),
			).Verdict).To(Equal(result.Fail))
		})

		It("finds a regression on one that an improvement on another would cancel", func() {
			Expect(nightly.Compare(
				failing(on("AWS", before), 30, 80), failing(on("GCP", before), 0, 20),
				failing(on("AWS", now), 1, 15), failing(on("GCP", now), 5, 5),
			).Regressions).To(HaveExactElements(HaveField("Detail", ContainSubstring("5 of 5 runs (100%) on GCP"))))
		})

		It("finds an operator that is slower on only one", func() {
			Expect(nightly.Compare(
				on("AWS", before).Runs(random, 80), on("GCP", before).Runs(random, 30),
				on("AWS", now).Runs(random, 40), on("GCP", now, 1).Runs(random, 6),
			).Regressions).To(HaveExactElements(HaveField("Detail", HavePrefix("is slower on GCP"))))
		})

		It("rarely raises a false alarm, and finds a real rise", func() {
			const seeds = 100
			spread := func(job nightly.Job, first float64, each int) (runs []trend.Run) {
				job.Degraded = append([]float64{first}, slices.Repeat([]float64{0.05}, 19)...)
				for _, platform := range []string{"AWS", "Azure", "GCP", "Metal"} {
					runs = append(runs, on(platform, job).Runs(random, each)...)
				}
				return runs
			}
			var alarms, found int
			for range seeds {
				baseline := spread(before, 0.05, 25)
				if nightly.Compare(baseline, spread(now, 0.05, 5)).Verdict != result.Pass {
					alarms++
				}
				if nightly.Compare(baseline, spread(now, 0.5, 5)).Verdict == result.Fail {
					found++
				}
			}
			Expect(alarms).To(BeNumerically("<=", 0.05*seeds))
			Expect(found).To(BeNumerically(">=", 0.9*seeds))
		})

		DescribeTable("with enough runs of one, and little baseline of another",
			func(failures, runs, baselineFailures, baseline int, verdict result.Outcome) {
				Expect(nightly.Compare(
					failing(on("AWS", before), 0, 100), failing(on("GCP", before), baselineFailures, baseline),
					failing(on("AWS", now), 0, 20), failing(on("GCP", now), failures, runs),
				).Verdict).To(Equal(verdict))
			},
			Entry("cannot tell whether a failure is new", 1, 1, 0, 0, result.Inconclusive),
			Entry("cannot tell whether many are", 20, 20, 0, 1, result.Inconclusive),
			Entry("passes if nothing failed there", 0, 20, 0, 0, result.Pass),
			Entry("passes a rare failure", 1, 20, 0, 2, result.Pass),
			Entry("passes what failed as often before", 3, 3, 2, 2, result.Pass),
			Entry("fails what is clear", 20, 20, 0, 3, result.Fail),
		)

		It("cannot tell without a baseline of the same kind", func() {
			Expect(nightly.Compare(failing(on("AWS", before), 0, 50), failing(on("GCP", now), 20, 20))).To(
				And(
					HaveField("Verdict", result.Inconclusive),
					HaveField("Notes", ContainElement(ContainSubstring("20 runs on GCP"))),
				))
		})
	})

	It("finds an operator that is slower, amid noise", func() {
		slower := nightly.Job{Slowdown: []float64{0, 0.5}}
		compared := nightly.Compare(before.Runs(random, 100), slower.Runs(random, 20))
		Expect(compared.Regressions).To(HaveExactElements(And(
			HaveField("Key", trend.Key{Rule: "time-limit", Operator: nightly.Operator(1)}),
			HaveField("Kind", trend.Slower))))
	})

	DescribeTable("finds a slower operator though the baseline has slow days",
		func(slowDay float64) {
			Expect(nightly.Compare(
				alike(withTurn(600), 70, true), alike(withTurn(slowDay), 30, true), alike(withTurn(900), 20, false),
			).Verdict).To(Equal(result.Fail))
		},
		Entry("as slow", 900.0), Entry("slower still", 1500.0),
	)

	DescribeTable("of turns that never vary",
		func(was, is float64, verdict result.Outcome) {
			Expect(nightly.Compare(alike(withTurn(was), 100, true), alike(withTurn(is), 20, false)).Verdict).To(Equal(verdict))
		},
		Entry("passes with no change", 600.0, 600.0, result.Pass),
		Entry("passes a small share more", 1000.0, 1100.0, result.Pass),
		Entry("passes a few seconds more", 20.0, 60.0, result.Pass),
		Entry("passes a faster one", 900.0, 600.0, result.Pass),
		Entry("fails a material slowdown", 600.0, 900.0, result.Fail),
	)

	DescribeTable("asks for a number of runs that is then enough",
		func(runs, baseline int) {
			few := nightly.Compare(before.Runs(random, baseline), now.Runs(random, runs)).TooFew
			Expect(few).NotTo(BeNil())
			enough := nightly.Compare(before.Runs(random, few.BaselineNeeded), now.Runs(random, few.RunsNeeded))
			Expect(enough.Verdict).To(Equal(result.Pass))
		},
		Entry(nil, 0, 0), Entry(nil, 1, 100), Entry(nil, 4, 100), Entry(nil, 5, 5), Entry(nil, 100, 1), Entry(nil, 20, 0),
	)

	It("cannot tell about a failing case that the baseline never judged", func() {
		night := append(now.Runs(random, 18), alike(withCase(result.Fail, true), 2, false)...)
		Expect(nightly.Compare(before.Runs(random, 100), night)).To(And(
			HaveField("Verdict", result.Inconclusive), HaveField("TooFew.Detail", HavePrefix("dns [degraded] failed"))))
	})

	It("passes on as few runs as the manual says", func() {
		Expect(nightly.Compare(before.Runs(random, 20), now.Runs(random, 5)).Verdict).To(Equal(result.Pass))
		Expect(nightly.Compare(before.Runs(random, 10), now.Runs(random, 10)).Verdict).To(Equal(result.Pass))
	})
})
