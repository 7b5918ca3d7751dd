package rules_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("node-reboot", func() {
	// machine-config's turn runs from 1m, and the workers are updated at 40m.
	rebooting := func() *scenario.Scenario {
		s := promptly(upgrading(), "config-operator", "etcd", "kube-apiserver", "console", "dns")
		return s.WaitOn("machine-config").PoolUpdated("worker", false)
	}
	finish := func(s *scenario.Scenario) *scenario.Scenario {
		return s.At("30m").FinishUpgrade().At("40m").PoolUpdated("worker", true)
	}

	It("informs of a flip while nodes reboot, but not of machine-config's or of a rollout's tail", func() {
		s := rebooting().Blip("machine-config", progressing, "Own", "29m").At("4m").Blip("etcd", progressing, "Tail", "1m")
		s = finish(s.At("20m").Blip("dns", progressing, "PodsMoved", "30s"))
		s.At("41m").Blip("console", progressing, "After", "1s").At("50m")
		Expect(judged(s).informed()).To(ConsistOf("node-reboot dns"))
		Expect(judged(s).Verdict).To(Equal(result.Pass))
		Expect(judged(s, strict).problems()).To(ConsistOf("node-reboot dns"))
	})

	It("covers the workers that reboot after the upgrade is Completed", func() {
		s := rebooting().At("2m").FinishUpgrade()
		s.At("35m").Blip("dns", progressing, "A", "1s").At("40m").PoolUpdated("worker", true)
		Expect(judged(s).informed()).To(ConsistOf("node-reboot dns"))
	})

	It("finds nothing while machine-config's turn has not come", func() {
		s := upgrading().At("20m").Flip("dns", progressing, "A")
		Expect(judged(s).of("node-reboot dns").Findings).To(BeEmpty())
	})
})

var _ = Describe("announces-upgrade", func() {
	turn := func(version, done string) *scenario.Scenario {
		return cluster().At("1m").StartUpgrade(version).WaitOn("config-operator").At(done).FinishUpgrade()
	}

	It("informs of a silent turn of over 3m in a minor or major upgrade, and of no other", func() {
		Expect(judged(turn(target, "4m1s").At("1h")).informed()).To(ConsistOf("announces-upgrade config-operator"))
		Expect(judged(turn("5.0.0", "4m1s").At("1h")).informed()).To(ConsistOf("announces-upgrade config-operator"))
		Expect(judged(turn(target, "4m")).informed()).To(BeEmpty())
		Expect(judged(turn("4.20.9", "20m")).of("announces-upgrade config-operator")).To(skipped("not a minor or major"))
	})

	It("accepts an operator that reports its version first and goes Progressing then", func() {
		s := turn(target, "9m").At("10m").Blip("config-operator", progressing, "A", "1m").At("20m")
		Expect(judged(s).informed()).To(BeEmpty())
	})

	It("can't tell for a turn that began before the recording", func() {
		v := judgedRecording(turn(target, "20m").RecordingFrom("5m"))
		Expect(v.informed()).To(ConsistOf("announces-upgrade config-operator?"))
	})
})

var _ = Describe("degraded-flapping", func() {
	DescribeTable("Degraded for 10s at each of these minutes",
		func(minutes []int, series int) {
			s := upgrading()
			for _, minute := range minutes {
				s.At(fmt.Sprint(minute, "m")).Blip("etcd", degraded, "A", "10s")
			}
			Expect(judged(s.At("1h")).of("degraded-flapping etcd").Findings).To(HaveLen(series))
		},
		Entry(nil, []int{2, 3}, 0),
		Entry(nil, []int{2, 7, 13}, 0),
		Entry(nil, []int{2, 7, 12}, 1),
		Entry(nil, []int{2, 3, 4, 9, 13, 14}, 1),
		Entry(nil, []int{2, 3, 4, 30, 31, 32}, 2),
	)

	It("takes a change of reason for no flap", func() {
		s := upgrading().Flip("etcd", degraded, "A").Flip("etcd", degraded, "B").Flip("etcd", degraded, "C")
		s.At("2m").FinishUpgrade()
		Expect(judged(s).of("degraded-flapping etcd").Outcome).To(Equal(result.Pass))
	})
})

var _ = Describe("status-contract", func() {
	It("catches an operator that reports nothing, which is no pass of the blocking rules", func() {
		v := judged(cluster().CreateOperator("mute").At("1m").StartUpgrade(target).At("2m").FinishUpgrade())
		Expect(v.problems()).To(ConsistOf("available mute?", "degraded mute?"))
		Expect(v.informed()).To(ConsistOf("status-contract mute", "degraded-flapping mute?"))
		Expect(v.finding("status-contract mute").Message).To(Equal("it does not report Available, Progressing, Degraded"))
	})

	It("catches one left behind by a Completed upgrade, in a snapshot too, but not one that is waiting", func() {
		s := upgrading().Done("config-operator", "etcd", "kube-apiserver", "dns", "machine-config").At("2m")
		Expect(judged(s).of("status-contract console").Outcome).To(Equal(result.Pass))
		Expect(judged(s.Complete()).informed()).To(ConsistOf("status-contract console"))
		Expect(judgedRecording(s.Snapshot()).informed()).To(ConsistOf("status-contract console"))
	})

	It("skips an add-on", func() {
		s := cluster().CreateOperator("aro").EditOperator("aro", func(o *recording.Operator) { o.Payload = false }).At("1m")
		Expect(judged(s).of("status-contract aro")).To(skipped("not part of the release payload"))
	})
})

// troubled records a pod of dns's entering trouble, or with no kind, leaving it.
func troubled(s *scenario.Scenario, name, node string, kind recording.TroubleKind) *scenario.Scenario {
	pod := &recording.Pod{
		Meta: recording.Meta{Name: name, Namespace: "openshift-dns"}, Node: node, NonCritical: name == "non-critical",
	}
	if kind != "" {
		pod.Troubles = []recording.Trouble{{Kind: kind, Reason: string(kind)}}
	}
	return s.Add(recording.Event{Type: recording.Changed, Pod: pod})
}

var _ = Describe("crashloop-reported", func() {
	watched := func() *scenario.Scenario {
		pods := &recording.Source{Kind: recording.KindPod, Present: true}
		return upgrading().Add(recording.Event{Type: recording.SourceEvent, Source: pods})
	}
	looping := func() *scenario.Scenario { return troubled(watched().At("2m"), "pod", "worker-0", recording.CrashLoop) }
	findings := func(s *scenario.Scenario) []result.Finding { return judged(s).of("crashloop-reported dns").Findings }

	It("informs of a crash loop of over 5m, for the operator that claims the namespace", func() {
		Expect(findings(troubled(looping().At("7m"), "pod", "worker-0", "").At("20m"))).To(BeEmpty())
		v := judged(troubled(looping().At("7m1s"), "pod", "worker-0", "").At("20m"))
		Expect(v.of("crashloop-reported dns").Outcome).To(Equal(result.Fail))
		Expect(v.finding("crashloop-reported dns")).To(lasting("2m", "7m1s"))
	})

	It("does not count the time in which it is reported, by any operator that claims the namespace", func() {
		Expect(findings(looping().At("6m").Flip("dns", degraded, "A").At("20m"))).To(BeEmpty())
		s := looping().EditOperator("console", func(o *recording.Operator) { o.Namespaces = []string{"openshift-dns"} })
		Expect(findings(s.At("6m").Flip("console", degraded, "A").At("20m"))).To(BeEmpty())
	})

	It("counts from when the node has settled", func() {
		s := looping().Reboot("worker-0", "2m").At("14m")
		Expect(findings(s)).To(BeEmpty())
		Expect(findings(s.At("15m"))).To(ConsistOf(lasting("9m", "15m")))
		joined := watched().AddNode("new").NodeReady("new", true)
		Expect(findings(troubled(joined, "pod", "new", recording.CrashLoop).At("10m"))).To(BeEmpty())
	})

	It("passes over non-critical workloads and other trouble", func() {
		s := troubled(watched(), "non-critical", "worker-0", recording.CrashLoop)
		s = troubled(s, "pod", "worker-0", recording.ImagePull)
		Expect(findings(s.At("20m"))).To(BeEmpty())
	})

	It("skips where pods were not watched", func() {
		Expect(judged(upgrading()).of("crashloop-reported dns")).To(skipped("pods were not watched"))
	})
})

var _ = Describe("evidence", func() {
	summaries := func(f result.Finding) (all []string) {
		for _, e := range f.Evidence {
			all = append(all, e.Summary)
		}
		return all
	}

	It("lists the most telling of what overlapped a finding, and nothing that did not", func() {
		s := troubled(upgrading(), "over", "worker-2", recording.CrashLoop).Reboot("worker-2", "1m")
		troubled(s.At("2m"), "over", "worker-2", "")
		for i := range 5 {
			troubled(s, fmt.Sprint("evicted-", i), "", recording.Failed)
		}
		troubled(s.At("3m"), "crashing", "worker-1", recording.CrashLoop)
		s.Reboot("master-0", "5m").NodeReady("worker-1", false)
		v := judged(s.At("4m").Blip("dns", degraded, "A", "1m").Blip("etcd", degraded, "A", "1m").At("20m"))
		Expect(summaries(v.finding("degraded dns"))).To(HaveExactElements(
			"pod openshift-dns/crashing on worker-1: crash-loop",
			"pod openshift-dns/evicted-0: failed", "pod openshift-dns/evicted-1: failed",
			"node worker-1: not Ready", "node master-0: rebooting"))
		Expect(summaries(v.finding("degraded etcd"))).To(HaveExactElements(
			"node master-0: rebooting", "node worker-1: not Ready"))
	})

	It("names for machine-config the drain, the pod that holds it up and the pool", func() {
		s := promptly(upgrading(), "config-operator", "etcd", "kube-apiserver", "console", "dns").WaitOn("machine-config")
		s.PoolUpdated("worker", false).Drain("worker-0").At("5m").Reboot("worker-0", "1m").At("10m").Drain("worker-1")
		troubled(troubled(s, "stuck", "worker-1", recording.Terminating), "elsewhere", "worker-2", recording.Terminating)
		s.EditPool("worker", func(p *recording.Pool) { p.Machines, p.UpdatedMachines = new(3), 1 })
		Expect(summaries(judged(s.At("2h")).finding("time-limit machine-config"))).To(HaveExactElements(
			"node worker-1: still draining", "node worker-0: draining", "node worker-0: rebooting",
			"pod openshift-dns/stuck on worker-1: stuck-terminating past its grace period",
			"pool worker: 1 of 3 machines updated"))
	})
})
