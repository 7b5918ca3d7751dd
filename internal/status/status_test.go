package status_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestStatus(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Status")
}

func printed(s *scenario.Scenario) string {
	GinkgoHelper()
	j := judge.Judge{Policy: rules.DefaultPolicy()}
	var out strings.Builder
	Expect(status.Of(j.Evaluate(s.Recording())).Text(&out)).To(Succeed())
	return out.String()
}

// cluster has a pool of three workers, which may update two at once.
func cluster() *scenario.Scenario {
	s := scenario.New("etcd", "console")
	for _, name := range []string{"worker-0", "worker-1", "worker-2"} {
		s.EditNode(name, func(n *recording.Node) { n.CurrentConfig, n.DesiredConfig = "old", "old" })
	}
	return s.EditPool("worker", func(p *recording.Pool) {
		p.Machines, p.UpdatedMachines, p.MaxUnavailable = new(3), 3, "2"
	})
}

func upgrading() *scenario.Scenario { return cluster().At("1m").StartUpgrade("4.21.1") }

func cordon(n *recording.Node) { n.Cordoned = true }

var _ = Describe("The status", func() {
	const alsoWrong = "\nAlso wrong, but the upgrade is not waiting for it\n  operator console is Degraded"

	It("does not call an upgrade obstructed by what it is not waiting for", func() {
		Expect(printed(upgrading().Flip("console", scenario.Degraded, "A").At("2m"))).To(And(
			HavePrefix("AT RISK: nothing is seen to hold the upgrade up now, but see 1 problem below\n"),
			ContainSubstring(alsoWrong), Not(ContainSubstring("In the way")),
		))
	})

	It("counts only what the upgrade is waiting for", func() {
		s := upgrading().Flip("console", scenario.Degraded, "A").Flip("etcd", scenario.Degraded, "B").At("2m")
		Expect(printed(s)).To(And(
			HavePrefix("OBSTRUCTED: 1 obstacle in"), ContainSubstring("In the way\n  operator etcd"),
			ContainSubstring(alsoWrong),
		))
	})

	DescribeTable("gives Upgradeable=False beside ill health", func(c scenario.Condition, reason string) {
		s := cluster().At("1m").Flip("etcd", c, "Quorum").SetType("etcd", "Upgradeable", recording.False, reason, "")
		Expect(printed(s.At("2m"))).To(MatchRegexp(`\n  operator etcd is .*\n.*\n  operator etcd has Upgradeable=False`))
	},
		Entry("for the same reason", scenario.Degraded, "Quorum"),
		Entry("for another", scenario.Available, "Backup"),
	)

	It("does not call a release by the name unknown", func() {
		s := cluster().At("1m").EditVersion(func(v *recording.ClusterVersion) {
			v.History = []recording.HistoryEntry{{Completed: true}}
			v.Failing = recording.Condition{Status: recording.True}
		})
		Expect(printed(s.At("2m"))).To(ContainSubstring("\n  the release is Failing"))
	})

	DescribeTable("with a release that has no name, and fails for an operator", func(operator string, named bool) {
		s := cluster().At("1m").Flip("etcd", scenario.Available, "Quorum").EditVersion(func(v *recording.ClusterVersion) {
			v.History = []recording.HistoryEntry{{Completed: true}}
			v.Failing = recording.Condition{
				Status: recording.True, Reason: "ClusterOperatorNotAvailable",
				Message: "Cluster operator " + operator + " is not available",
			}
		})
		said := printed(s.At("2m"))
		Expect(said).To(ContainSubstring("operator etcd is unavailable"))
		Expect(strings.Contains(said, "the release is Failing")).To(Equal(named))
	},
		Entry("does not add it to that operator", "etcd", false),
		Entry("names it if the input lacks that operator's trouble", "insights", true),
	)

	DescribeTable("names a pool's rollout only while it is in sight", func(lost recording.Kind) {
		s := cluster().At("1m").EditPool("worker", func(p *recording.Pool) { p.UpdatedMachines = 1 })
		s.PoolUpdated("worker", false)
		Expect(printed(s.At("2m"))).To(ContainSubstring("pool worker is in the middle of a rollout"))
		s.LoseSight(lost, "2m")
		Expect(printed(s.At("20m"))).To(HavePrefix("INCONCLUSIVE"))
	}, Entry(nil, recording.KindPool), Entry(nil, recording.KindClusterVersion))

	Describe("names a cordoned node that leaves room in maxUnavailable", func() {
		const named = "node worker-2 is cordoned, so pool worker cannot finish an update"

		It("before an upgrade", func() {
			Expect(printed(cluster().EditNode("worker-2", cordon).At("1m"))).
				To(And(HavePrefix("NOT FIT"), ContainSubstring(named)))
		})

		It("during one, once it is all that is left", func() {
			s := upgrading().EditNode("worker-2", cordon).At("10m")
			s.EditPool("worker", func(p *recording.Pool) { p.UpdatedMachines = 0 })
			s.PoolUpdated("worker", false).FinishUpgrade()
			Expect(printed(s.At("15m"))).To(HavePrefix("UNDER WAY"))
			s.EditPool("worker", func(p *recording.Pool) { p.UpdatedMachines = 2 })
			Expect(printed(s.At("17m"))).To(And(HavePrefix("OBSTRUCTED"), ContainSubstring(named)))
		})
	})

	DescribeTable("gives no all-clear", func(s *scenario.Scenario, why string) {
		Expect(printed(s.At("1m"))).To(And(HavePrefix("INCONCLUSIVE"), ContainSubstring(why)))
	},
		Entry("on one operator", scenario.New("etcd"), "ClusterOperators: the input has only etcd"),
		Entry("on some of the nodes", cluster().EditPool("worker", func(p *recording.Pool) {
			p.Machines, p.UpdatedMachines = new(9), 9
		}), "Nodes: the input has 6, and the pools count 9"),
		Entry("on some of the pools", cluster().EditNode("worker-0", func(n *recording.Node) {
			n.CurrentConfig, n.DesiredConfig = "rendered-infra-1", "rendered-infra-1"
		}), "MachineConfigPools: the input lacks infra"),
	)

	It("claims no overrun of a turn that may never have begun", func() {
		Expect(printed(upgrading().At("2h"))).To(ContainSubstring("etcd updating for at most 1h59m (limit 30m)\n"))
	})
})
