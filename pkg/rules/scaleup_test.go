package rules_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
)

var _ = Describe("scale-up", func() {
	It("fails a flip of 500ms as a node joins (origin 31201)", func() {
		v := judged(cluster().At("1m").AddNode("new").At("1m2s").Blip("dns", progressing, "A", "500ms").At("9m"), scopeAll)
		Expect(v.problems()).To(ConsistOf("scale-up dns"))
		Expect(v.finding("scale-up dns")).To(
			And(lasting("1m2s", "1m2.5s"), HaveField("Context", "2s after node new was added")))
	})

	It("passes it in the operator's own rollout, and in no other's (origin 31201)", func() {
		s := promptly(upgrading(), "config-operator").WaitOn("etcd").At("2m").AddNode("new")
		s.Blip("etcd", progressing, "A", "500ms").Blip("dns", progressing, "A", "500ms").At("9m").FinishUpgrade()
		Expect(judged(s).problems()).To(ConsistOf("scale-up dns"))
	})

	It("ends an operator's rollout once it has been quiet for 5m", func() {
		s := promptly(upgrading(), "config-operator").AddNode("new")
		s.At("5m").Blip("config-operator", progressing, "Late", "1m")
		s.At("10m59s").Blip("config-operator", progressing, "Later", "1s")
		s.At("16m1s").Blip("config-operator", progressing, "TooLate", "1s")
		Expect(judged(s.At("20m").FinishUpgrade()).finding("scale-up config-operator").Reasons).To(ConsistOf("TooLate"))
	})

	It("leaves the reboot phase alone, and judges the time after it", func() {
		s := upgrading().PoolUpdated("worker", false).FinishUpgrade()
		s.At("10m").AddNode("new").Blip("dns", progressing, "A", "1s")
		s.At("15m").PoolUpdated("worker", true).At("16m").PoolUpdated("worker", false).Blip("console", progressing, "A", "1s")
		Expect(judged(s.At("20m")).problems()).To(ConsistOf("scale-up console"))
	})

	It("passes when only lastTransitionTime moves (cluster-autoscaler-operator 84)", func() {
		s := cluster().At("1m").AddNode("new")
		s.EditOperator("dns", func(o *recording.Operator) { o.Progressing.Since = scenario.Time("1m") })
		Expect(judged(s.At("9m"), scopeAll).problems()).To(BeEmpty())
	})

	DescribeTable("a node added at 1m",
		func(ready, flip string, problems ...string) {
			s := cluster().At("1m").AddNode("new")
			if ready != "" {
				s.At(ready).NodeReady("new", true)
			}
			Expect(judged(s.At(flip).Blip("dns", progressing, "A", "1s").At("1h"), scopeAll).problems()).To(ConsistOf(problems))
		},
		Entry("Ready at 3m: a flip at 4m59s fails", "3m", "4m59s", "scale-up dns"),
		Entry("Ready at 3m: a flip at 5m1s passes", "3m", "5m1s"),
		Entry("never Ready: a flip at 30m59s fails", "", "30m59s", "scale-up dns"),
		Entry("never Ready: a flip at 31m1s passes", "", "31m1s"),
	)

	It("passes an operator that was Progressing already", func() {
		s := cluster().At("30s").Flip("dns", progressing, "A").At("1m").AddNode("new").Flip("dns", progressing, "B").At("9m")
		Expect(judged(s, scopeAll).problems()).To(BeEmpty())
	})

	It("counts a flip that reached the recorder just before the node that caused it", func() {
		rec := cluster().At("1m").Flip("dns", progressing, "A").At("1m0.005s").AddNode("new").At("2m").Recording()
		flip, node := &rec.Events[len(rec.Events)-3], &rec.Events[len(rec.Events)-2]
		node.Revision, flip.Revision = 7, 8
		Expect(judgedRecording(rec, scopeAll).problems()).To(ConsistOf("scale-up dns"))
	})

	It("dates a recovered flip after the node that was seen before it, and leaves that where it was", func() {
		rec := cluster().At("1m").Flip("dns", progressing, "A").At("1m0.4s").AddNode("new").At("2m").Recording()
		flip, node := &rec.Events[len(rec.Events)-3], &rec.Events[len(rec.Events)-2]
		node.Revision, flip.Revision, flip.Origin = 7, 8, recording.Recovered
		Expect(judgedRecording(rec, scopeAll).finding("scale-up dns").From).To(BeTemporally(">", node.Time))
	})

	It("marks a flip open only if it outlasts the node's window", func() {
		s := cluster().At("1m").AddNode("new").NodeReady("new", true).Flip("dns", progressing, "A")
		Expect(judged(s.At("2m"), scopeAll).finding("scale-up dns").Open).To(BeFalse())
		Expect(judged(s.At("9m"), scopeAll).finding("scale-up dns").Open).To(BeTrue())
	})

	It("skips for a reboot, a new control-plane node and a node in the first list", func() {
		s := cluster().AddNode("listed").At("1m").Reboot("worker-0", "1m").AddNode("master-3")
		s.At("1m1s").EditNode("master-3", func(n *recording.Node) { n.ControlPlane = true })
		s.Blip("dns", progressing, "A", "1s").At("9m")
		Expect(judged(s, scopeAll).of("scale-up dns")).To(skipped("no worker node was added"))
	})

	It("counts a node that comes back under its old name", func() {
		s := cluster().At("1m").DeleteNode("worker-0")
		s.At("2m").AddNode("worker-0").Blip("dns", progressing, "A", "1s").At("9m")
		Expect(judged(s, scopeAll).problems()).To(ConsistOf("scale-up dns"))
	})
})
