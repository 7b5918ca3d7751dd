package rules_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// until keeps a kind's events up to an offset, as a saved stream whose file ends there.
func until(rec *recording.Recording, kind recording.Kind, offset string) *recording.Recording {
	var lastEvent time.Time
	rec.Events = slices.DeleteFunc(rec.Events, func(e recording.Event) bool {
		of, _ := e.Object()
		if of == kind && !e.Time.After(scenario.Time(offset)) {
			lastEvent = e.Time
		}
		return of == kind && e.Time.After(scenario.Time(offset))
	})
	source := &recording.Source{Kind: kind, Present: true, LastEvent: lastEvent, FileEnds: lastEvent}
	rec.Events = append(rec.Events, recording.Event{Time: lastEvent, Type: recording.SourceEvent, Source: source})
	return rec
}

func without(rec *recording.Recording, kinds ...recording.Kind) *recording.Recording {
	rec.Events = slices.DeleteFunc(rec.Events, func(e recording.Event) bool {
		kind, _ := e.Object()
		return slices.Contains(kinds, kind)
	})
	return rec
}

var _ = Describe("sight", func() {
	It("lets a queued operator's turn begin unseen only once sight is lost", func() {
		s := upgrading().At("2m").AddNode("new").At("2m10s").Blip("dns", progressing, "A", "1s").At("3m")
		s.LoseSight(recording.KindOperator, "3m")
		Expect(judged(s.At("10m")).problems()).To(ContainElements("scale-up dns", "time-limit dns?"))
	})

	DescribeTable("with a flip that was seen after the ClusterVersion last spoke", func(s *scenario.Scenario, is string) {
		s.At("2m").AddNode("new").At("2m10s").Flip("dns", progressing, "A").At("2m20s")
		for kind, lastEvent := range map[recording.Kind]string{
			recording.KindOperator: "2m10s", recording.KindNode: "2m", recording.KindClusterVersion: "1m",
			recording.KindPool: "0s", recording.KindInfrastructure: "0s",
		} {
			s.LoseSight(kind, lastEvent)
		}
		Expect(judged(s.At("10m")).problems()).To(ContainElement(is))
	},
		Entry("fails it while an earlier stage is at work", upgrading().WaitOn("config-operator"), "scale-up dns"),
		Entry("does not clear it if nothing shows how far the upgrade was", upgrading(), "scale-up dns?"),
	)

	It("does not time an operator up to when it is awaited again, out of sight", func() {
		s := upgrading().At("2m").Done("config-operator").WaitOn("etcd").At("3m").LoseSight(recording.KindOperator, "3m")
		s.At("5m").WaitOn("console").At("50m").WaitOn("etcd").At("51m").WaitOn("dns").At("55m").Complete()
		Expect(judged(s.At("60m")).of("time-limit etcd").Outcome).To(Equal(result.Inconclusive))
	})

	It("knows from machine-config that an upgrade goes on while the ClusterVersion is out of sight", func() {
		s := upgrading().At("2m").Done("config-operator").At("3m").LoseSight(recording.KindClusterVersion, "3m")
		Expect(judged(s.At("9m").Blip("dns", available, "A", "5s").At("10m")).problems()).To(ContainElement("available dns"))
	})

	It("misses nothing of a new operator that first reports after Completed", func() {
		s := upgrading().At("5m").RollOutRest().CreateOperator("late").At("6m").Complete()
		Expect(judged(s.At("9m").Healthy("late", target).At("10m")).problems()).To(BeEmpty())
	})

	It("passes a condition that has not moved since before a late start, and suspects one that has", func() {
		s := upgrading().At("2m").Blip("dns", available, "A", "10s").At("9m").FinishUpgrade()
		v := judgedRecording(s.RecordingFrom("5m"))
		Expect(v.problems()).To(ConsistOf("available dns?", "coverage?"))
		Expect(v.of("available dns").Suspect).To(BeTrue())
	})

	It("stops the clock where the operators' file ends, and blames none of them", func() {
		v := judgedRecording(until(slow(cluster(), "console", "35m").At("3h").Recording(), recording.KindOperator, "20m"))
		Expect(v.Verdict).To(Equal(result.Inconclusive))
		Expect(v.Cases).NotTo(ContainElement(HaveField("Suspect", true)))
		Expect(v.of("coverage").Unseen).To(ContainSubstring("their watch fell silent"))
	})

	It("trusts a file that ends with its kind at rest", func() {
		rec := until(slow(cluster(), "console", "35m").At("3h").Recording(), recording.KindOperator, "1h")
		Expect(judgedRecording(rec).Verdict).To(Equal(result.Pass))
	})

	It("fails no outage that may lie after an upgrade whose end went unseen", func() {
		s := slow(cluster(), "console", "35m").At("2h").Blip("dns", degraded, "A", "1s").At("3h")
		Expect(judgedRecording(until(s.Recording(), recording.KindClusterVersion, "5m")).problems()).To(
			And(ContainElement("degraded dns?"), HaveEach(HaveSuffix("?"))))
	})

	It("can't place a flip without the nodes, unless the pools never grew", func() {
		s := cluster().At("1m").Blip("dns", progressing, "A", "1s").At("9m")
		Expect(judgedRecording(without(s.Recording(), recording.KindNode), scopeAll).problems()).To(BeEmpty())
		Expect(judgedRecording(without(s.Recording(), recording.KindNode, recording.KindPool), scopeAll).problems()).To(
			ConsistOf("scale-up dns?", "coverage?"))
	})

	It("skips scale-up while a node is still joining", func() {
		Expect(judged(cluster().At("1m").AddNode("new").At("2m"), scopeAll).of("scale-up dns")).To(skipped("still joining"))
	})
})

var _ = Describe("workers", func() {
	workers := []string{"worker-0", "worker-1", "worker-2"}
	noPools := func(s *scenario.Scenario) verdict { return judgedRecording(without(s.Recording(), recording.KindPool)) }
	configured := func() *scenario.Scenario {
		s := cluster().Topology("External", "HighlyAvailable", "AWS")
		for _, name := range workers {
			s.EditNode(name, func(n *recording.Node) { n.CurrentConfig, n.DesiredConfig = "old", "old" })
		}
		return s.At("1m").StartUpgrade(target).At("9m").FinishUpgrade()
	}

	It("are finished when every machine is updated, though a cordoned one keeps Updated=False", func() {
		s := upgrading().PoolUpdated("worker", false).At("9m").FinishUpgrade().At("20m")
		s.EditPool("worker", func(p *recording.Pool) { p.Machines, p.UpdatedMachines = new(3), 3 })
		Expect(judged(s.At("1h")).Upgrades).To(HaveExactElements(HaveField("Finished", scenario.Time("20m"))))
	})

	It("are followed by their nodes where there is no pool", func() {
		s := configured().At("20m").Blip("etcd", degraded, "Before", "1s").At("1h")
		for _, name := range workers {
			s.Drain(name).Reboot(name, "3m")
		}
		s.At("62m").Blip("dns", degraded, "During", "1s")
		s.At("2h").Blip("console", degraded, "After", "1s")
		v := noPools(s.At("3h"))
		// Before the first node, a pool may have been paused or held up.
		Expect(v.problems()).To(ConsistOf("degraded dns", "degraded etcd?", "coverage?"))
		Expect(v.Upgrades).To(HaveExactElements(HaveField("Finished", scenario.Time("63m"))))
	})

	It("leave an outage in the hours after Completed inconclusive where nothing shows their update", func() {
		s := configured().At("2h").Blip("dns", degraded, "A", "1s").At("7h").Blip("etcd", degraded, "A", "1s")
		v := noPools(s.At("8h"))
		Expect(v.problems()).To(ConsistOf("degraded dns?", "coverage?"))
		Expect(v.Notes).To(ContainElement(ContainSubstring("Workers were not followed")))
	})
})

var _ = Describe("rollout-time", func() {
	progressingUntil := func(end string) verdict {
		s := upgrading().WaitOn("config-operator").Done("config-operator").Flip("config-operator", progressing, "A")
		return judged(s.At("9m").FinishUpgrade().At(end).Recover("config-operator", progressing))
	}

	It("informs of an operator that reports its version and stays Progressing past its limit", func() {
		Expect(progressingUntil("31m").informed()).To(BeEmpty())
		Expect(progressingUntil("31m1s").informed()).To(ConsistOf("rollout-time config-operator"))
		Expect(progressingUntil("31m1s").Verdict).To(Equal(result.Pass))
	})
})
