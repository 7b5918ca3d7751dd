package rules_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("coverage", func() {
	unseen := func(why string) OmegaMatcher {
		return And(HaveField("Outcome", result.Inconclusive), HaveField("Unseen", ContainSubstring(why)))
	}

	It("needs an upgrade, except with scope all", func() {
		s := cluster().At("1h")
		Expect(judged(s).of("coverage")).To(unseen("no upgrade was seen"))
		Expect(judged(s).Cases).NotTo(ContainElement(And(HaveField("Blocking", true), HaveField("Outcome", result.Pass))))
		Expect(judged(s, scopeAll).Verdict).To(Equal(result.Pass))
	})

	It("says so of a recording that is only its header", func() {
		rec := cluster().Recording()
		rec.Events = nil
		Expect(judgedRecording(rec).of("coverage")).To(unseen("the input holds no event"))
	})

	It("takes neither the installation nor a past upgrade for one", func() {
		installing := cluster().EditVersion(func(v *recording.ClusterVersion) { v.History[0].Completed = false }).At("9m")
		Expect(judged(installing, scopeAll).of("coverage")).To(unseen("not finished installing"))
		Expect(judged(installing.Complete().At("20m")).Upgrades).To(BeEmpty())
		Expect(judgedRecording(upgrading().At("9m").FinishUpgrade().At("20m").RecordingFrom("9m30s")).Upgrades).To(BeEmpty())
	})

	It("needs an operator", func() {
		s := scenario.New().At("1m").StartUpgrade(target).At("9m").Complete()
		Expect(judged(s).of("coverage")).To(unseen("no ClusterOperator"))
	})

	It("needs the beginning and the end", func() {
		s := upgrading().At("5m")
		Expect(judged(s).of("coverage")).To(unseen("ends before the upgrade to 4.21.1 completed"))
		s.PoolUpdated("worker", false).FinishUpgrade().At("9m")
		Expect(judged(s).of("coverage")).To(unseen("ends before every pool was updated"))
		s.PoolUpdated("worker", true)
		Expect(judged(s).problems()).To(BeEmpty())
		Expect(judgedRecording(s.RecordingFrom("2m")).of("coverage")).To(unseen("starts after"))
		Expect(judgedRecording(s.RecordingFrom("6m")).of("coverage")).To(unseen("starts after"))
	})

	DescribeTable("is not misled by API timestamps from a clock that is off",
		func(skew time.Duration) {
			rec := upgrading().At("2m").Blip("dns", available, "A", "1s").At("25m").FinishUpgrade().At("26m").Recording()
			for i := range rec.Events {
				rec.Events[i].Time = rec.Events[i].Time.Add(skew)
			}
			Expect(judgedRecording(rec).problems()).To(ConsistOf("available dns"))
		},
		Entry(nil, 10*time.Minute), Entry(nil, -10*time.Minute),
	)

	It("waits for a pool with no machineCount, but for no empty or paused one", func() {
		finished := func(change func(*recording.Pool)) bool {
			return !judged(upgrading().EditPool("extra", change).At("9m").FinishUpgrade()).Upgrades[0].Finished.IsZero()
		}
		Expect(finished(func(*recording.Pool) {})).To(BeFalse())
		Expect(finished(func(p *recording.Pool) { p.Machines = new(0) })).To(BeTrue())
		Expect(finished(func(p *recording.Pool) { p.Paused = true })).To(BeTrue())
	})

	It("reopens the window when a pool is unpaused with work pending", func() {
		s := upgrading().PoolPaused("worker", true).PoolUpdated("worker", false).At("9m").FinishUpgrade()
		s.At("30m").Blip("etcd", degraded, "Between", "1s").At("1h")
		Expect(judged(s).problems()).To(BeEmpty())
		Expect(judged(s).Notes).To(ContainElement(ContainSubstring("pool worker")))
		s.PoolPaused("worker", false).At("61m").Blip("dns", degraded, "During", "1s").At("62m")
		Expect(judged(s).problems()).To(ConsistOf("degraded dns", "coverage?"))
		Expect(judgedRecording(s.RecordingFrom("40m")).problems()).To(ConsistOf("degraded dns", "coverage?"))
		Expect(judged(s.At("70m").PoolUpdated("worker", true)).problems()).To(ConsistOf("degraded dns"))
	})

	It("waits for a pool that shows its work only just after Completed, unless a new node gave it that work", func() {
		completed := func() *scenario.Scenario { return upgrading().At("9m").FinishUpgrade().At("9m5s") }
		later := func(s *scenario.Scenario) []string {
			return judged(s.PoolUpdated("worker", false).At("20m").Blip("dns", available, "A", "1s").At("21m")).problems()
		}
		Expect(later(completed())).To(ConsistOf("available dns", "coverage?"))
		Expect(later(completed().AddNode("new"))).To(BeEmpty())
	})

	It("does not blame a long-finished upgrade for a pool's later work", func() {
		s := upgrading().At("9m").FinishUpgrade().At("5h").PoolUpdated("worker", false).Flip("dns", degraded, "A").At("7h")
		Expect(judgedRecording(s.RecordingFrom("6h")).Upgrades).To(BeEmpty())
	})

	It("follows an entry whose version is filled in late as one upgrade", func() {
		s := cluster().At("1m").StartUpgrade("")
		s.At("1m5s").EditVersion(func(v *recording.ClusterVersion) { v.History[0].Version = target })
		v := judged(s.At("9m").FinishUpgrade())
		Expect(v.Upgrades).To(HaveExactElements(HaveField("ToVersion", target)))
		Expect(v.problems()).To(BeEmpty())
	})
})
