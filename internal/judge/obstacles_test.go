package judge_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func judged(rec *recording.Recording) *judge.Judgement {
	j := judge.Judge{Policy: rules.DefaultPolicy()}
	return j.Evaluate(rec)
}

// named lists obstacles as "kind name reason", with "cleared" before those that are.
func named(obstacles []result.Obstacle) []string {
	var names []string
	for _, o := range obstacles {
		name := fmt.Sprintf("%s %s %s", o.Kind, o.Name, o.Reason)
		if !o.Open {
			name = "cleared " + name
		}
		names = append(names, name)
	}
	return names
}

func obstacles(s *scenario.Scenario) []string { return named(judged(s.Recording()).Obstacles) }
func inTheWay(s *scenario.Scenario) []string  { return named(judged(s.Snapshot()).InTheWay()) }

func cluster() *scenario.Scenario {
	s := scenario.New("etcd", "console", "machine-config")
	for _, name := range []string{"worker-0", "worker-1", "worker-2"} {
		s.EditNode(name, func(n *recording.Node) { n.CurrentConfig, n.DesiredConfig = "old", "old" })
	}
	return s.EditPool("worker", func(p *recording.Pool) { p.Machines, p.UpdatedMachines = new(3), 3 })
}

func upgrading() *scenario.Scenario { return cluster().At("1m").StartUpgrade("4.21.1") }

// rollingOut is Completed at 10m, with every worker still to be updated.
func rollingOut() *scenario.Scenario {
	s := upgrading().At("10m").EditPool("worker", func(p *recording.Pool) { p.UpdatedMachines = 0 })
	return s.PoolUpdated("worker", false).FinishUpgrade()
}

func look(s *scenario.Scenario, pods ...recording.DrainPod) *scenario.Scenario {
	return s.Add(recording.Event{Type: recording.DrainEvent, Drain: &recording.Drain{Node: "worker-0", Pods: pods}})
}

// guarded is the only healthy pod of a budget that wants one of its replicas up.
func guarded(name string, replicas int) recording.DrainPod {
	budget := recording.Budget{Namespace: "shop", Name: name, Expected: replicas, Healthy: 1, Desired: 1}
	return recording.DrainPod{Namespace: "shop", Name: name + "-0", Budgets: []recording.Budget{budget}}
}

func fail(s *scenario.Scenario, reason, message string) *scenario.Scenario {
	return s.EditVersion(func(v *recording.ClusterVersion) {
		v.Failing = recording.Condition{Status: recording.True, Reason: reason, Message: message}
	})
}

func cordon(s *scenario.Scenario, name string) *scenario.Scenario {
	return s.EditNode(name, func(n *recording.Node) { n.Cordoned = true })
}

const awaitedPool = "pool worker Awaited"

var _ = Describe("obstacles", func() {
	It("are what an unfinished upgrade awaits, if nothing is wrong", func() {
		s := upgrading().WaitOn("etcd").At("5m")
		Expect(obstacles(s)).To(Equal([]string{"operator etcd Awaited"}))
		Expect(inTheWay(s)).To(BeEmpty())
		Expect(obstacles(s.At("40m"))).To(Equal([]string{"operator etcd Overdue"}))
		Expect(obstacles(upgrading().RollOutRest().At("9m"))).To(Equal([]string{"release 4.21.1 Awaited"}))
	})

	It("are, of a finished upgrade, those that lasted while it was at work", func() {
		s := upgrading().Blip("etcd", scenario.Degraded, "Short", "3m").
			At("6m").Blip("console", scenario.Available, "Long", "6m")
		s.At("15m").FinishUpgrade().At("16m").Flip("etcd", scenario.Degraded, "Afterwards").At("1h")
		Expect(obstacles(s)).To(Equal([]string{"cleared operator console Long"}))
		Expect(inTheWay(s)).To(Equal([]string{"operator etcd Afterwards"}))
	})

	It("leave out an add-on, which no upgrade waits for", func() {
		s := cluster().CreateOperator("aro").Healthy("aro", "v1").
			EditOperator("aro", func(o *recording.Operator) { o.Payload = false })
		s.At("1m").StartUpgrade("4.21.1").Flip("aro", scenario.Degraded, "Broken").At("20m")
		Expect(obstacles(s)).To(Equal([]string{"operator etcd Awaited"}))
	})

	It("leave out a new operator that is not yet Available, in or out of an upgrade", func() {
		for _, s := range []*scenario.Scenario{upgrading(), cluster()} {
			s.At("5m").CreateOperator("fresh").Flip("fresh", scenario.Available, "Starting")
			Expect(named(judged(s.Recording()).InTheWay())).NotTo(ContainElement("operator fresh Starting"))
		}
	})

	It("keep a Degraded pool's message, unless one of its nodes is Degraded at the time", func() {
		state := func(state string) func(*recording.Node) {
			return func(n *recording.Node) { n.ConfigState, n.DesiredConfig = state, "rendered-worker-a" }
		}
		s := cluster().At("1m").EditNode("worker-0", state("Degraded")).At("2m").EditNode("worker-0", state("Done")).
			At("9m").EditPool("worker", func(p *recording.Pool) {
			p.NodeDegraded = recording.Condition{Status: recording.True, Reason: "1 node", Message: "disk full"}
		})
		Expect(judged(s.Recording()).InTheWay()).To(ContainElement(HaveField("Message", HaveSuffix("disk full"))))
	})

	It("name each manifest of several errors, since its first attempt", func() {
		const account = `Could not update serviceaccount "openshift-x/y" (7 of 900): the server is down`
		s := fail(upgrading().At("2m"), "UpdatePayloadFailed", account)
		fail(s.At("9m"), "MultipleErrors",
			"Multiple errors are preventing progress:\n* "+account+"\n* Could not update role \"z\" (8 of 900)")
		all := judged(s.At("20m").Recording()).Obstacles
		Expect(named(all)).
			To(Equal([]string{"manifest openshift-x/y MultipleErrors", "manifest z MultipleErrors", "operator etcd Awaited"}))
		Expect(all[0]).
			To(And(HaveField("From", scenario.Time("2m")), HaveField("Message", "cannot be applied: "+account)))
	})

	It("name a release that is not accepted, though no upgrade begins", func() {
		s := cluster().At("1m").EditVersion(func(v *recording.ClusterVersion) {
			v.ReleaseAccepted = recording.Condition{
				Status: recording.False, Reason: "RetrievePayload",
				Message: `Retrieving payload failed version="4.21.1" image="x"`,
			}
		})
		Expect(obstacles(s.At("2m"))).To(Equal([]string{"release 4.21.1 RetrievePayload"}))
	})

	Describe("of a drain", func() {
		draining := func() *scenario.Scenario { return rollingOut().Drain("worker-0").At("11m") }

		It("go from the budget to the pool", func() {
			Expect(obstacles(look(draining(), guarded("ledger", 1)))).To(Equal([]string{
				"budget shop/ledger NeverAllowsEviction", "pod shop/ledger-0 EvictionRefused",
				"node worker-0 DrainStuck", awaitedPool,
			}))
		})

		It("leave out a budget that is at zero in passing", func() {
			s := look(draining(), guarded("web", 2)).At("11m40s")
			Expect(obstacles(s)).To(Equal([]string{awaitedPool}))
			Expect(obstacles(look(s).At("19m"))).To(Equal([]string{awaitedPool}))
			Expect(obstacles(s.At("21m"))).To(Equal([]string{"node worker-0 DrainStuck", awaitedPool}))
		})

		It("name a budget that does not recover, and keep it once it has cleared", func() {
			s := look(draining(), guarded("web", 2)).At("13m")
			Expect(obstacles(s)).To(ContainElement("budget shop/web InsufficientPods"))
			s.At("17m").Reboot("worker-0", "2m").At("20m").PoolUpdated("worker", true).At("30m")
			Expect(obstacles(s)).To(Equal([]string{
				"cleared budget shop/web InsufficientPods", "cleared pod shop/web-0 EvictionRefused",
				"cleared node worker-0 DrainStuck",
			}))
		})

		It("name a pod only once its grace period is over", func() {
			s := look(draining(), recording.DrainPod{Namespace: "shop", Name: "db",
				Deadline: scenario.Time("15m")}).At("15m")
			Expect(obstacles(s)).To(Equal([]string{awaitedPool}))
			Expect(obstacles(s.At("16m"))).To(ContainElement("pod shop/db Terminating"))
		})
	})

	It("give a reboot its time, and a node that just dies none", func() {
		s := rollingOut().Drain("worker-0").At("11m").Reboot("worker-0", "5h").At("25m")
		Expect(obstacles(s)).To(Equal([]string{awaitedPool}))
		Expect(obstacles(s.At("32m").NodeReady("worker-1", false).At("33m"))).
			To(Equal([]string{"node worker-0 RebootStuck", awaitedPool, "node worker-1 NotReady"}))
		Expect(obstacles(rollingOut().AddNode("worker-3").At("15m"))).To(Equal([]string{awaitedPool}))
	})

	It("name a cordoned node only where it uses up maxUnavailable", func() {
		Expect(obstacles(cordon(rollingOut(), "worker-2").At("15m"))).
			To(Equal([]string{"node worker-2 Cordoned", awaitedPool}))
		roomy := rollingOut().EditPool("worker", func(p *recording.Pool) { p.MaxUnavailable = "67%" })
		Expect(obstacles(cordon(roomy, "worker-2").At("15m"))).To(Equal([]string{awaitedPool}))
		Expect(inTheWay(cordon(cluster(), "worker-2").At("1m"))).To(Equal([]string{"node worker-2 Cordoned"}))
	})

	It("name a pool that is paused, or that stands still", func() {
		Expect(obstacles(rollingOut().PoolPaused("worker", true).At("20m"))).To(Equal([]string{"pool worker Paused"}))
		s := rollingOut().At("35m").EditPool("worker", func(p *recording.Pool) { p.UpdatedMachines = 1 }).At("1h")
		Expect(obstacles(s)).To(Equal([]string{awaitedPool}))
		Expect(obstacles(s.At("66m"))).To(Equal([]string{"pool worker NoProgress"}))
	})

	It("keep all that a Degraded pool says, where no node says it", func() {
		s := upgrading().PoolPaused("worker", true).EditPool("worker", func(p *recording.Pool) {
			p.NodeDegraded = recording.Condition{Status: recording.True, Reason: "1 node", Message: "worker-1: disk full"}
		})
		all := judged(s.At("20m").Recording()).Obstacles
		Expect(named(all)).To(ContainElements("pool worker Degraded", "pool worker Paused"))
		Expect(all).To(ContainElement(HaveField("Message", HaveSuffix("worker-1: disk full"))))
	})

	It("name a Deployment that does not roll out", func() {
		const stuck = "deployment openshift-x/y is not available MinimumReplicasUnavailable (none) or progressing"
		s := fail(upgrading().At("2m"), "WorkloadNotAvailable", stuck).At("3m")
		Expect(obstacles(s)).To(Equal([]string{"manifest openshift-x/y WorkloadNotAvailable", "operator etcd Awaited"}))
		fail(s, "MultipleErrors", "Multiple errors are preventing progress:\n* "+stuck+
			"\n* deployment openshift-x/z has a replica failure FailedCreate: quota")
		Expect(obstacles(s.At("4m"))).
			To(ContainElements("manifest openshift-x/y MultipleErrors", "manifest openshift-x/z MultipleErrors"))
	})

	It("follow a manifest from one attempt to the next", func() {
		s := upgrading()
		for _, attempt := range [][2]string{{"2m", "5m"}, {"8m", "11m"}} {
			fail(s.At(attempt[0]), "Failed", `Could not update role "z" (8 of 900)`).At(attempt[1]).
				EditVersion(func(v *recording.ClusterVersion) { v.Failing = recording.Condition{Status: recording.False} })
		}
		Expect(obstacles(s.FinishUpgrade().At("20m"))).To(Equal([]string{"cleared manifest z Failed"}))
	})

	It("claim nothing of the time after a kind was lost from sight", func() {
		gap := &recording.Gap{Kind: recording.KindPool, From: scenario.Time("12m"), Closure: recording.Open}
		s := rollingOut().At("12m").Add(recording.Event{Type: recording.GapEvent, Gap: gap})
		Expect(obstacles(s.At("5h"))).To(Equal([]string{awaitedPool}))
	})

	It("keep a pass from being bare where the cluster is unfit to upgrade", func() {
		s := cluster().At("1m").EditOperator("etcd", func(o *recording.Operator) {
			o.Conditions = []recording.TypedCondition{
				{Type: "Upgradeable", Condition: recording.Condition{Status: recording.False, Reason: "NoBackup"}},
			}
		})
		s.Add(recording.Event{Type: recording.BudgetEvent, Budget: &guarded("ledger", 1).Budgets[0]})
		j := judge.Judge{Policy: rules.DefaultPolicy(), Scope: recording.ScopeAll}
		r := j.Evaluate(s.At("5m").Recording()).Result
		Expect(named(r.Obstacles)).
			To(Equal([]string{"budget shop/ledger NeverAllowsEviction", "operator etcd NoBackup"}))
		Expect(describe.Outcome(r)).To(Equal("PASS: conforms, but with 2 obstacles still in the way"))
	})
})

var _ = DescribeTable("The headline names only obstacles that the upgrade waits for",
	func(s *scenario.Scenario, want string) {
		r := judged(s.At("20m").Recording()).Result
		Expect(describe.HeldUp(r)).To(HaveSuffix(want))
		Expect(r.Obstacles[0].Aside).To(BeFalse())
	},
	Entry("not an operator of a later stage",
		upgrading().Flip("console", scenario.Degraded, "A").At("2m").Flip("etcd", scenario.Degraded, "B"),
		"held up by operator etcd"),
	Entry("first the operator that Failing names",
		fail(upgrading().RollOutRest().At("2m").Flip("console", scenario.Degraded, "A").At("3m").
			Flip("etcd", scenario.Degraded, "B"), "ClusterOperatorDegraded", "Cluster operator etcd is degraded"),
		"held up by operator etcd, operator console"),
	Entry("not an operator after Completed", rollingOut().Flip("etcd", scenario.Degraded, "A"), "waiting for pool worker"),
	Entry("not a worker in etcd's turn", upgrading().NodeReady("worker-1", false), "waiting for operator etcd"),
	Entry("a worker in a later turn", upgrading().Done("etcd").NodeReady("worker-1", false), "held up by node worker-1"),
	Entry("not a paused pool", upgrading().PoolPaused("worker", true), "waiting for operator etcd"),
	Entry("not another release that is refused", upgrading().EditVersion(func(v *recording.ClusterVersion) {
		v.ReleaseAccepted = recording.Condition{Status: recording.False, Message: `failed version="4.22.0"`}
	}), "waiting for operator etcd"),
	Entry("not an update that was given up", upgrading().At("5m").StartUpgrade("4.21.2"), "waiting for operator etcd"),
	Entry("not a node of a pool that is through",
		rollingOut().EditPool("infra", func(p *recording.Pool) { p.Machines, p.UpdatedMachines = new(1), 1 }).
			EditNode("worker-2", func(n *recording.Node) {
				n.CurrentConfig, n.DesiredConfig = "rendered-infra-1", "rendered-infra-1"
			}).NodeReady("worker-2", false),
		"waiting for pool worker"),
)

var _ = DescribeTable("A hop is called by its name", func(s *scenario.Scenario, want string) {
	r := judged(s.At("20m").Recording()).Result
	Expect(describe.Hop(r, len(r.Upgrades)-1)).To(Equal(want))
},
	Entry(nil, upgrading(), "Upgrade 4.20.8 to 4.21.1"),
	Entry(nil, upgrading().At("5m").StartUpgrade("4.20.8"), "Rollback from 4.21.1 to 4.20.8"),
	Entry(nil, cluster().At("1m").StartUpgrade("4.20.7"), "Rollback from 4.20.8 to 4.20.7"),
	Entry(nil, cluster().At("1m").StartUpgrade("4.20.10"), "Upgrade 4.20.8 to 4.20.10"),
	Entry(nil, cluster().At("1m").StartUpgrade("4.20.8"), "Move of 4.20.8 to multi-arch"),
)

var _ = It("The slowest stages leave out an operator that may never have begun", func() {
	r := judged(upgrading().At("5m").Done("etcd").At("2h").Recording()).Result
	Expect(describe.CriticalPath(r, 0)).To(ContainElement(ContainSubstring("console up to 1h55m (not done)")))
	r.Obstacles = nil // As in a log, where something else may be holding it back.
	Expect(describe.CriticalPath(r, 0)).To(ContainElement("slowest stages: etcd up to 4m"))
})
