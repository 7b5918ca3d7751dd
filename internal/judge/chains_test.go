package judge_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
)

// chains lists what one look finds in the way, as "ID < CAUSE".
func chains(s *scenario.Scenario) []string {
	var lines []string
	for _, o := range judged(s.Snapshot()).InTheWay() {
		if o.CausedBy == "" {
			Expect(o.Remedy).To(ContainSubstring(" oc "))
			lines = append(lines, o.ID())
		} else {
			lines = append(lines, o.ID()+" < "+o.CausedBy)
		}
	}
	return lines
}

func podInTrouble(s *scenario.Scenario, namespace, node string, trouble recording.Trouble) {
	s.Add(recording.Event{Type: recording.Changed, Pod: &recording.Pod{
		Meta: recording.Meta{Namespace: namespace, Name: "operand"}, Node: node, Troubles: []recording.Trouble{trouble},
	}})
}

func lastMoment(s *scenario.Scenario) []string {
	var lines []string
	for _, o := range judged(s.Recording()).InTheWay() {
		lines = append(lines, o.ID()+" < "+o.CausedBy)
	}
	return lines
}

var _ = Describe("A chain", func() {
	It("leads from a node that is down to the operators that miss it, and to no other", func() {
		s := cluster().At("1m").Flip("machine-config", scenario.Degraded, "OldPodTrouble").
			At("1h").NodeReady("worker-1", false).NodeReady("master-1", false).
			At("62m").Flip("etcd", scenario.Degraded, "UnhealthyMembers").Flip("console", scenario.Degraded, "BadCertificate")
		Expect(chains(s.At("70m"))).To(Equal([]string{
			"node/master-1", "operator/etcd < node/master-1", "node/worker-1", "operator/machine-config", "operator/console",
		}))
	})

	It("leads through the pod that has no node to go to", func() {
		s := cluster().At("1m").NodeReady("master-1", false).At("2m").Flip("etcd", scenario.Degraded, "A")
		podInTrouble(s, "openshift-etcd", "", recording.Trouble{Kind: recording.Unschedulable, Reason: "Unschedulable"})
		Expect(lastMoment(s.At("9m"))).To(Equal([]string{
			"node/master-1 < ", "pod/openshift-etcd/operand < node/master-1", "operator/etcd < pod/openshift-etcd/operand",
		}))
	})

	It("has an awaited operator's pod once that has been crashing for a while", func() {
		s := upgrading().WaitOn("etcd").At("2m")
		podInTrouble(s, "openshift-etcd", "master-0", recording.Trouble{Kind: recording.CrashLoop, Restarts: 2})
		Expect(lastMoment(s.At("4m"))).To(BeEmpty())
		Expect(lastMoment(s.At("8m"))).To(Equal([]string{"pod/openshift-etcd/operand < "}))
	})

	It("leads from a budget's peer to the node that it was on", func() {
		pod := guarded("web", 2)
		pod.Budgets[0].Down = recording.Peer{Name: "web-1", Node: "worker-1", Reason: "NotReady"}
		s := look(rollingOut().NodeReady("worker-1", false).Drain("worker-0").At("11m"), pod)
		Expect(lastMoment(s.At("15m"))).To(Equal([]string{
			"node/worker-1 < ", "pod/shop/web-1 < node/worker-1", "budget/shop/web < pod/shop/web-1",
			"pod/shop/web-0 < budget/shop/web", "node/worker-0 < pod/shop/web-0",
		}))
	})

	It("puts a budget whose pods were not seen down to the node that went as it ran short", func() {
		s := cluster().At("1h").NodeReady("worker-1", false)
		for name, since := range map[string]string{"web": "61m", "old": "1m"} {
			budget := guarded(name, 2).Budgets[0]
			budget.Since = scenario.Time(since)
			s.At("2h").Add(recording.Event{Type: recording.BudgetEvent, Budget: &budget})
		}
		Expect(lastMoment(s)).To(Equal([]string{"budget/shop/old < ", "node/worker-1 < ", "budget/shop/web < node/worker-1"}))
	})

	It("blames no pod for not leaving a node that is down", func() {
		stuck := recording.DrainPod{Namespace: "shop", Name: "db", Deadline: scenario.Time("11m")}
		s := look(rollingOut().Drain("worker-0").NodeReady("worker-0", false).At("11m"), stuck)
		Expect(named(judged(s.At("25m").Recording()).InTheWay())).To(Equal([]string{"node worker-0 NotReady"}))
	})

	It("has a command in which a name stays a name", func() {
		s := cluster().CreateOperator("-x; rm 'y'").Healthy("-x; rm 'y'", "v1").Flip("-x; rm 'y'", scenario.Degraded, "A")
		Expect(judged(s.At("1m").Snapshot()).InTheWay()[0].Remedy).
			To(HaveSuffix(`oc describe 'clusteroperator/-x; rm '"'"'y'"'"''`))
	})
})

var _ = Describe("One look", func() {
	It("does not count the time in which an operator was Progressing ahead of its turn", func() {
		s := upgrading().Flip("console", scenario.Progressing, "Early").Flip("etcd", scenario.Progressing, "Rolling").
			At("25m").Done("etcd").Recover("etcd", scenario.Progressing).WaitOn("console")
		Expect(inTheWay(s.At("45m"))).To(BeEmpty())
		Expect(inTheWay(s.At("60m"))).To(Equal([]string{"operator console Overdue"}))
	})

	It("finds an upgrade that stands still with no operator Progressing", func() {
		Expect(inTheWay(upgrading().At("1h"))).To(BeEmpty())
		Expect(inTheWay(upgrading().At("72h"))).To(Equal([]string{"release 4.21.1 NoProgress"}))
	})

	It("names a stalled operator though the ClusterVersion has been quiet since", func() {
		s := upgrading().At("5m").Done("etcd").WaitOn("console").Flip("console", scenario.Progressing, "Rolling").At("6m")
		s.LoseSight(recording.KindClusterVersion, "6m")
		Expect(inTheWay(s.At("72h"))).To(Equal([]string{"operator console Overdue"}))
	})

	It("does not take an awaited operator's flap for progress", func() {
		s := upgrading().At("5m").Done("etcd").WaitOn("console").At("72h").Flip("console", scenario.Progressing, "Again")
		Expect(inTheWay(s.At("72h5m"))).To(Equal([]string{"release 4.21.1 NoProgress"}))
	})

	It("gives an operator its time once the stage before it has recovered", func() {
		s := upgrading().At("5m").Done("etcd").Flip("etcd", scenario.Degraded, "Quorum").
			At("72h").Recover("etcd", scenario.Degraded).WaitOn("console").Flip("console", scenario.Progressing, "Rolling")
		Expect(inTheWay(s.At("72h5m"))).To(BeEmpty())
	})

	It("does not let a worker that is down, which may be accepted, hide a standstill", func() {
		s := upgrading().At("5m").Done("etcd").WaitOn("console").NodeReady("worker-1", false).At("72h")
		Expect(inTheWay(s)).To(Equal([]string{"node worker-1 NotReady", "release 4.21.1 NoProgress"}))
	})

	It("dates a pool's progress by the last of its nodes to come back", func() {
		s := rollingOut().EditPool("worker", func(p *recording.Pool) {
			p.UpdatedMachines, p.Updating = 1, recording.Condition{Status: recording.True, Since: scenario.Time("10m")}
		}).At("20m").Drain("worker-0").Reboot("worker-0", "5m")
		Expect(inTheWay(s.At("50m"))).To(BeEmpty())
		Expect(inTheWay(s.At("60m"))).To(Equal([]string{"pool worker NoProgress"}))
	})

	It("finds a rollout in the way of the next upgrade, but not a worker that is joining", func() {
		s := cluster().At("1h").AddNode("worker-3").PoolUpdated("worker", false).
			EditPool("worker", func(p *recording.Pool) { p.Machines = new(4) })
		Expect(inTheWay(s.At("61m"))).To(BeEmpty())
		s.EditPool("worker", func(p *recording.Pool) { p.UpdatedMachines = 1 })
		Expect(inTheWay(s.At("62m"))).To(Equal([]string{"pool worker Updating"}))
	})

	It("gives a new node of the control plane no time to join", func() {
		s := cluster().At("1h").AddNode("master-3").EditNode("master-3", func(n *recording.Node) { n.ControlPlane = true })
		Expect(inTheWay(s.At("61m"))).To(Equal([]string{"node master-3 NotReady"}))
	})

	DescribeTable("has overrides stop a patch update", func(at, to string, want int) {
		s := cluster().EditVersion(func(v *recording.ClusterVersion) {
			v.History = []recording.HistoryEntry{{Version: at, Completed: true}}
			v.Upgradeable = recording.Condition{Status: recording.False, Reason: "ClusterVersionOverridesSet"}
		})
		Expect(judged(s.At("1m").Snapshot()).InTheWayOf(to)).To(HaveLen(want))
	}, Entry("through 4.21", "4.21.1", "4.21.2", 1), Entry("and no later", "4.22.1", "4.22.2", 0))

	It("names a budget at its limit only once it has sat there", func() {
		budget := guarded("web", 2).Budgets[0]
		budget.Since = scenario.Time("1m")
		s := cluster().At("1m").Add(recording.Event{Type: recording.BudgetEvent, Budget: &budget})
		Expect(lastMoment(s.At("2m"))).To(BeEmpty())
		Expect(lastMoment(s.At("4m"))).To(Equal([]string{"budget/shop/web < "}))
	})

	It("does not wait for a budget whose pod keeps crashing", func() {
		budget := guarded("web", 2).Budgets[0]
		budget.Since, budget.Down = scenario.Time("1m"), recording.Peer{Name: "web-1", Reason: "CrashLoopBackOff"}
		s := cluster().At("1m").Add(recording.Event{Type: recording.BudgetEvent, Budget: &budget})
		Expect(lastMoment(s.At("2m"))).To(Equal([]string{"pod/shop/web-1 < ", "budget/shop/web < pod/shop/web-1"}))
	})
})

var _ = It("A node that goes down as a log begins may be in an update that the log lacks", func() {
	rec := cluster().At("1m").NodeReady("master-0", false).At("2m").Recording()
	rec.Header.Fidelity = recording.Changes
	Expect(judged(rec).Obstacles).To(BeEmpty())
})

var _ = It("An obstacle that took a quarter of an upgrade is listed, however short", func() {
	s := upgrading().At("2m").Blip("etcd", scenario.Degraded, "Long", "130s").
		Blip("console", scenario.Degraded, "Short", "110s").At("9m").FinishUpgrade().At("20m")
	Expect(judged(s.Recording()).Obstacles).To(HaveExactElements(And(
		HaveField("Reason", "Long"), HaveField("To", scenario.Time("2m").Add(130*time.Second)))))
})

var _ = Describe("Advice", func() {
	It("does not tell a run that started in time to start earlier", func() {
		Expect(describe.Advice(judged(upgrading().At("9m").Recording()).Result)).
			To(And(ContainSubstring("keep recording"), Not(ContainSubstring("start first"))))
		late := upgrading().At("9m").FinishUpgrade().At("20m").RecordingFrom("5m")
		Expect(describe.Advice(judged(late).Result)).To(ContainSubstring("start first"))
	})

	It("says of a run that was stopped that the upgrade is still under way, and how to resume", func() {
		s := upgrading().Flip("etcd", scenario.Degraded, "A").At("9m")
		r := judged(s.Add(recording.Event{Type: recording.EndEvent, End: &recording.End{}}).Recording()).Result
		Expect(describe.HeldUp(r)).To(Equal("still under way: held up by operator etcd"))
		Expect(describe.Advice(r)).To(ContainSubstring("--resume"))
	})
})
