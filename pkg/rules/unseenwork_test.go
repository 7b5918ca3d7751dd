package rules_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// poolSince is a pool whose Updated condition has had a status since an offset.
func poolSince(name string, updated recording.Status, since string) *recording.Pool {
	condition := recording.Condition{Status: updated, Since: scenario.Time(since)}
	return &recording.Pool{Meta: recording.Meta{Name: name}, Updated: condition}
}

// gapSince closes a gap in which the history of a kind was lost.
func gapSince(kind recording.Kind, from string) recording.Event {
	gap := &recording.Gap{Kind: kind, From: scenario.Time(from), Cause: "compacted", Closure: recording.PartlyInferred}
	return recording.Event{Type: recording.GapEvent, Gap: gap}
}

var _ = Describe("work that nobody saw", func() {
	It("keeps the window open if a pool is first listed at it, just after Completed", func() {
		listed := recording.Event{Type: recording.Initial, Pool: poolSince("infra", recording.False, "9m10s")}
		s := upgrading().At("9m").FinishUpgrade().At("12m").Add(listed).
			At("30m").Blip("dns", available, "A", "5s").At("50m").PoolUpdated("infra", true).At("60m")
		Expect(judged(s).problems()).To(ConsistOf("available dns"))
	})

	It("hands the upgrade on from a pool that did it all in a gap to one that is still at it", func() {
		found := func(pool *recording.Pool) recording.Event {
			lost := scenario.Time("8m")
			return recording.Event{Type: recording.Changed, Origin: recording.Inferred, NotBefore: lost, Pool: pool}
		}
		s := cluster().PoolUpdated("infra", true).At("1m").StartUpgrade(target).At("9m").FinishUpgrade().At("25m").
			Add(found(poolSince("worker", recording.True, "23m"))).Add(found(poolSince("infra", recording.False, "17m"))).
			Add(gapSince(recording.KindPool, "8m")).
			At("30m").Blip("dns", available, "A", "5s").At("50m").PoolUpdated("infra", true).At("60m")
		Expect(judged(s).problems()).To(ConsistOf("available dns"))
	})

	It("does not reopen the turn of an operator that was seen to finish, and was never waited for", func() {
		s := upgrading().At("2m").Done("config-operator", "etcd", "kube-apiserver", "console").
			At("3m").WaitOn("machine-config").At("4m").Done("dns").
			At("45m").Add(gapSince(recording.KindOperator, "43m")).At("50m").FinishUpgrade().At("55m")
		Expect(judged(s).of("time-limit dns").Outcome).To(Equal(result.Pass))
	})

	It("is suspected once the cluster-version operator names a later stage, whatever it said in between", func() {
		s := upgrading().At("2m").Done("config-operator").WaitOn("etcd").
			At("6m").Say("300 of 900 done").At("7m").WaitOn("dns")
		silent := &recording.Source{Kind: recording.KindOperator, Present: true, LastEvent: scenario.Time("2m")}
		v := judged(s.At("70m").Add(recording.Event{Type: recording.SourceEvent, Source: silent}))
		Expect(v.of("time-limit dns").Outcome).To(Equal(result.Inconclusive))
		Expect(v.Gaps).To(ConsistOf(HaveField("Cause", ContainSubstring("stopped waiting"))))
	})

	It("is not taken to go on without the ClusterVersion, once the operator at it has stopped", func() {
		s := upgrading().At("2m").WaitOn("etcd").Flip("etcd", progressing, "A").
			At("5m").Recover("etcd", progressing).At("80m").Blip("dns", available, "A", "5s").
			At("150m").Flip("etcd", progressing, "B").At("151m").LoseSight(recording.KindClusterVersion, "3m")
		Expect(judged(s).of("available dns").Outcome).To(Equal(result.Inconclusive))
	})
})
