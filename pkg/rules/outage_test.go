package rules_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("available and degraded", func() {
	It("makes one finding of one outage, and none of the recovery (origin 27231)", func() {
		v := judged(upgrading().At("5m").Blip("etcd", degraded, "B::A", "3s").At("9m").FinishUpgrade())
		Expect(v.problems()).To(ConsistOf("degraded etcd"))
		Expect(v.finding("degraded etcd")).To(And(lasting("5m", "5m3s"), HaveField("Reasons", []string{"B", "A"}),
			HaveField("Open", false), HaveField("PreExisting", false), HaveField("Releases", []string{"4.21"})))
	})

	It("counts Available=Unknown and Degraded=Unknown", func() {
		s := upgrading().At("2m").Set("dns", available, recording.Unknown, "", "")
		s.Set("etcd", degraded, recording.Unknown, "", "")
		v := judged(s.At("3m").Recover("dns", available).At("9m").FinishUpgrade())
		Expect(v.problems()).To(ConsistOf("available dns", "degraded etcd"))
		Expect(v.finding("available dns")).To(
			And(HaveField("Condition", "Available=Unknown"), HaveField("Reasons", []string{""})))
	})

	It("keeps every reason that one outage had", func() {
		s := upgrading().At("2m").Flip("dns", available, "A").At("3m").Flip("dns", available, "A::C")
		f := judged(s.At("4m").Recover("dns", available).At("9m").FinishUpgrade()).finding("available dns")
		Expect(f.Reasons).To(Equal([]string{"A", "C"}))
		Expect(f.Segments).To(HaveLen(2))
	})

	DescribeTable("an upgrade from 1m, Completed at 9m, with workers updated at 20m; dns is unavailable for 10s",
		func(at string, problems ...string) {
			s := cluster()
			steps := map[string]func(){
				"1m":  func() { s.StartUpgrade(target) },
				"9m":  func() { s.PoolUpdated("worker", false).FinishUpgrade() },
				"20m": func() { s.PoolUpdated("worker", true) },
				at:    func() { s.Blip("dns", available, "A", "10s") },
			}
			for _, offset := range []string{"40s", "50s", "55s", "1m", "9m", "15m", "20m", "21m59s", "22m1s"} {
				s.At(offset)
				if steps[offset] != nil {
					steps[offset]()
				}
			}
			Expect(judged(s.At("30m")).problems()).To(ConsistOf(problems))
		},
		Entry("before it", "40s"),
		Entry("until the moment that it opens", "50s"),
		Entry("across its opening", "55s", "available dns"),
		Entry("while workers still reboot", "15m", "available dns"),
		Entry("while it settles", "21m59s", "available dns"),
		Entry("once it has closed", "22m1s"),
	)

	It("fails what is Degraded in the first list and never changes (origin 26092)", func() {
		v := judged(cluster().Flip("kube-apiserver", degraded, "A").At("1m").StartUpgrade(target).At("9m").FinishUpgrade())
		Expect(v.problems()).To(ConsistOf("degraded kube-apiserver"))
		Expect(v.finding("degraded kube-apiserver")).To(
			And(HaveField("PreExisting", true), HaveField("Open", true), lasting("-30m", "9m")))
	})

	It("takes a moving lastTransitionTime under an unbroken watch for no flip", func() {
		s := upgrading().At("2m").EditOperator("dns", func(o *recording.Operator) { o.Available.Since = scenario.Time("2m") })
		Expect(judged(s.At("9m").FinishUpgrade()).problems()).To(BeEmpty())
	})

	Describe("an operator created during the upgrade (cerberus 66)", func() {
		created := func() *scenario.Scenario { return upgrading().At("2m").CreateOperator("olm") }

		It("passes if it is healthy 30s later, whatever it said on the way", func() {
			s := created().At("2m10s").Flip("olm", available, "Deploying").Flip("olm", degraded, "Deploying")
			Expect(judged(s.At("2m30s").Healthy("olm", target).At("9m").FinishUpgrade()).problems()).To(BeEmpty())
		})
		It("fails if it never is", func() {
			v := judged(created().At("9m").FinishUpgrade())
			Expect(v.problems()).To(ConsistOf("available olm"))
			Expect(v.finding("available olm")).To(And(lasting("2m", "9m"), HaveField("Open", true)))
		})
		It("is held to the rules from then on", func() {
			s := created().Flip("olm", degraded, "A").At("3m").Recover("olm", available).At("4m").Healthy("olm", target)
			v := judged(s.At("5m").Blip("olm", available, "B", "1s").At("9m").FinishUpgrade())
			Expect(v.finding("degraded olm")).To(lasting("3m", "4m"))
			Expect(v.finding("available olm")).To(lasting("5m", "5m1s"))
		})
		It("is inconclusive while it may still get there", func() {
			v := judged(created().Flip("olm", available, "Deploying").At("31m"))
			Expect(v.of("available olm")).To(And(HaveField("Outcome", result.Inconclusive), HaveField("Suspect", false)))
			Expect(judged(created().At("33m")).of("available olm").Outcome).To(Equal(result.Fail))
			Expect(judged(created().At("4m").FinishUpgrade().At("6m")).problems()).To(ConsistOf("available olm?", "coverage?"))
		})
		It("is no finding if it is deleted before it was ever Available", func() {
			v := judged(created().Flip("olm", available, "A").At("3m").DeleteOperator("olm").At("9m").FinishUpgrade(), scopeAll)
			Expect(v.problems()).To(BeEmpty())
			Expect(v.informed()).To(BeEmpty())
		})
		It("is not one that is deleted and made anew", func() {
			again := func() *scenario.Scenario {
				return upgrading().At("2m").DeleteOperator("dns").At("3m").CreateOperator("dns")
			}
			Expect(judged(again().At("9m").FinishUpgrade()).problems()).To(ConsistOf("available dns", "degraded dns?"))
			s := again().Flip("dns", available, "Deploying").At("3m22s").Healthy("dns", scenario.Installed)
			Expect(judged(s.At("9m").FinishUpgrade()).finding("available dns")).To(lasting("3m", "3m22s"))

			v := judged(again().At("3m1s").Healthy("dns", scenario.Installed).At("9m").FinishUpgrade())
			Expect(v.problems()).To(ConsistOf("available dns?", "degraded dns?"))
			Expect(v.finding("status-contract dns")).To(
				And(lasting("2m", "3m"), HaveField("Message", ContainSubstring("deleted"))))
		})
		It("may or may not be new if it was created before the input starts", func() {
			s := created().Flip("olm", available, "Deploying").At("4m").Healthy("olm", target).At("9m").FinishUpgrade()
			Expect(judgedRecording(s.RecordingFrom("3m")).problems()).To(
				ConsistOf("available olm?", "degraded olm?", "coverage?"))
		})
	})

	DescribeTable("two minutes of Available=False (origin 30775)",
		func(controlPlane, infrastructure string, outcome result.Outcome) {
			s := cluster().Topology(controlPlane, infrastructure, "AWS").At("1m").StartUpgrade(target)
			c := judged(s.Blip("dns", available, "A", "2m").At("9m").FinishUpgrade()).of("available dns")
			Expect(c.Outcome).To(Equal(outcome))
			Expect(c.Findings).To(HaveLen(1))
			if outcome == result.Skip {
				Expect(c.Detail).To(ContainSubstring("SingleReplica"))
			}
		},
		Entry(nil, "SingleReplica", "SingleReplica", result.Skip),
		Entry(nil, "External", "SingleReplica", result.Skip),
		Entry(nil, "External", "HighlyAvailable", result.Fail),
		Entry(nil, "HighlyAvailable", "SingleReplica", result.Fail),
		Entry(nil, "DualReplica", "HighlyAvailable", result.Fail),
		Entry(nil, "NotYetInvented", "HighlyAvailable", result.Fail),
	)

	It("assumes a topology where none is given, and says so", func() {
		s := cluster().Topology("", "", "")
		s.At("1m").StartUpgrade(target).Blip("dns", available, "A", "2m").At("9m").FinishUpgrade()
		v := judged(s)
		Expect(v.problems()).To(ConsistOf("available dns"))
		Expect(v.Notes).To(ContainElement(ContainSubstring("judged as HighlyAvailable (--topology")))
		Expect(v.Cluster.Topology).To(BeEmpty())
	})

	It("gives each hop's outage that hop's release", func() {
		s := upgrading().Blip("dns", available, "A", "1s").At("9m").FinishUpgrade()
		s.At("20m").StartUpgrade("4.22.0-0.nightly-2026-03-01-000000")
		s.Blip("dns", available, "A", "1s").At("29m").FinishUpgrade()
		Expect(judged(s).of("available dns").Findings).To(HaveExactElements(
			HaveField("Releases", []string{"4.21"}), HaveField("Releases", []string{"4.22"})))
	})

	It("judges everything after installation, and nothing before, with scope all", func() {
		s := cluster().EditVersion(func(v *recording.ClusterVersion) { v.History[0].Completed = false })
		s.At("1m").Blip("etcd", available, "Installing", "1m").At("5m").Complete()
		s.At("9m").Blip("dns", degraded, "A", "1s").At("10m")
		v := judged(s, scopeAll)
		Expect(v.problems()).To(ConsistOf("degraded dns"))
		Expect(v.finding("degraded dns").Releases).To(Equal([]string{"4.20"}))
	})

	It("fails what is bad in a snapshot of an upgrade, and can't pass the rest", func() {
		v := judgedRecording(upgrading().At("2m").Flip("dns", available, "A").At("5m").Snapshot())
		Expect(v.finding("available dns")).To(And(HaveField("From", scenario.Time("2m")), HaveField("PreExisting", false)))
		Expect(v.of("available etcd").Outcome).To(Equal(result.Inconclusive))
		Expect(judgedRecording(cluster().Flip("dns", available, "A").Snapshot()).Verdict).To(Equal(result.Inconclusive))
	})
})
