package e2e_test

import (
	"context"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("Judging a live upgrade", func() {
	BeforeEach(func() { act.Install(testcluster.Installation{}) })

	It("passes a clean one and stops by itself", func() {
		m := watch()
		m.awaitOutput(`(?i)waiting for .*upgrade`)
		act.StartUpgrade(next)
		act.RollOut("config-operator", "etcd", "kube-apiserver", "console", "ingress", "dns", "network")
		act.BeginRollout("machine-config")
		act.BeginPoolUpdate("worker")
		act.Reboot("worker-0", "worker-1")
		act.FinishPoolUpdate("worker")
		act.FinishUpgrade()

		m.expectPass()
		r := m.result()
		Expect(r.Upgrades).To(ConsistOf(And(
			HaveField("FromVersion", installed), HaveField("ToVersion", next), HaveField("Finished", Not(BeZero())))))
		Expect(r.Cluster).To(Equal(result.Cluster{
			Topology: "HighlyAvailable", Platform: "AWS", Architectures: []string{"amd64"}, Releases: []string{"4.22"}, Nodes: 5,
		}))
		Expect(r.Cases).To(HaveEach(HaveField("Findings", BeEmpty())))
		Expect(m.junit()).To(HaveLen(len(r.Cases)))
		Expect(m.caseOf("time-limit/machine-config")).To(
			And(HaveField("Outcome", result.Pass), HaveField("Elapsed", Not(BeNil()))))
		Expect(m.caseOf("scale-up/dns").Outcome).To(Equal(result.Skip))
	})

	It("reports no gap when nothing broke", func() {
		m := watch()
		act.Upgrade(next)
		m.expectPass()
		Expect(m.result().Gaps).To(BeEmpty())
	})

	DescribeTable("fails an outage that lasts one write, and no other case",
		func(id string, condition configv1.ClusterStatusConditionType, status configv1.ConditionStatus) {
			m := watch()
			act.StartUpgrade(next)
			act.SetCondition("dns", condition, status, "Pods_Gone::Route_Lost", "No DNS pods are left")
			act.Recover("dns", condition)
			act.FinishUpgrade()

			finding := m.expectOnlyFailure(id)
			Expect(finding.Reasons).To(Equal([]string{"Pods_Gone", "Route_Lost"}))
			Expect(finding.Message).To(Equal("No DNS pods are left"))
			Expect(finding).To(And(HaveField("Open", false), HaveField("PreExisting", false), HaveField("Inferred", false)))
			Expect(m.junitFailures()[0].Name).To(HavePrefix("[Monitor:upgrade-conformance][bz-DNS] clusteroperator/dns "))
			Expect(m.printed()).To(MatchRegexp(`%s=%s \(Pods_Gone, Route_Lost\) at \d\d:\d\d:\d\d`, condition, status))
		},
		Entry("Available=False", "available/dns", testcluster.Available, testcluster.False),
		Entry("Available=Unknown", "available/dns", testcluster.Available, testcluster.Unknown),
		Entry("Degraded=True", "degraded/dns", testcluster.Degraded, testcluster.True),
	)

	It("fails a slow operator, and no other case, saying so while it is still stuck", func() {
		m := newMonitor().withPolicy("timeLimit: {operators: {console: 2s}}").watch()
		act.StartUpgrade(next)
		act.RollOut("config-operator", "etcd", "kube-apiserver")
		act.BeginRollout("console")
		m.awaitOutput(`time-limit.*console|console.*time-limit`)
		act.FinishUpgrade()

		m.expectOnlyFailure("time-limit/console")
		Expect(m.caseOf("time-limit/console").Elapsed.MinSeconds).To(BeNumerically(">=", 2))
	})

	It("fails a flip as a node joins, and no other case, though others roll out meanwhile", func() {
		m := watch()
		act.StartUpgrade(next)
		act.AddWorker("worker-2")
		act.Blip("dns", testcluster.Progressing, "NewNode", "Have 5 pods, want 6")
		act.SetReady("worker-2", true)
		act.FinishUpgrade()

		finding := m.expectOnlyFailure("scale-up/dns")
		Expect(finding.Reasons).To(ConsistOf("NewNode"))
		Expect(finding.Context).To(ContainSubstring("worker-2"))
		Expect(m.caseOf("scale-up/network").Outcome).To(Equal(result.Pass))
	})

	It("passes when only Progressing's lastTransitionTime moves as a node joins", func() {
		m := watch()
		act.StartUpgrade(next)
		act.AddWorker("worker-2")
		act.EditOperator("dns", func(s *configv1.ClusterOperatorStatus) {
			for i := range s.Conditions {
				s.Conditions[i].LastTransitionTime = metav1.Now()
			}
		})
		act.SetReady("worker-2", true)
		act.FinishUpgrade()

		m.expectPass()
		Expect(m.caseOf("scale-up/dns").Outcome).To(Equal(result.Pass))
	})

	It("prints a violation as it happens", func() {
		m := watch()
		act.StartUpgrade(next)
		act.Flip("dns", testcluster.Degraded, "FirstTrouble", "")
		m.awaitOutput(`dns.*FirstTrouble`)
		act.Blip("console", testcluster.Available, "SecondTrouble", "")
		m.awaitOutput(`console.*SecondTrouble`)
		Expect(m.running()).To(BeTrue())
	})

	It("fails an operator that was Degraded all along, as pre-existing", func() {
		act.Flip("kube-apiserver", testcluster.Degraded, "NodeController_MasterNodesReady", "master-0 is not ready")
		m := watch()
		act.Upgrade(next)
		Expect(m.expectOnlyFailure("degraded/kube-apiserver")).To(
			And(HaveField("PreExisting", true), HaveField("Open", true)))
	})

	It("exempts a new operator until it is first Available, and fails one that never is", func() {
		m := newMonitor().withPolicy("timeLimit: {operators: {never-arrives: 3s}}").watch()
		act.StartUpgrade(next)
		act.CreateOperator("arrives")
		act.Flip("arrives", testcluster.Available, "Starting", "")
		act.ReportHealthy("arrives", next)
		act.RollOutRest()
		act.CreateOperator("never-arrives")
		act.FinishUpgrade()
		m.expectOnlyFailure("available/never-arrives")
	})

	It("is inconclusive when it starts late", func() {
		act.StartUpgrade(next)
		act.RollOut("config-operator")
		m := watch()
		act.FinishUpgrade()
		m.expectTooLittleSeen(exitInconclusive)
	})

	It("still fails what it sees after starting late", func() {
		act.StartUpgrade(next)
		m := watch()
		act.Blip("dns", testcluster.Available, "Down", "")
		act.FinishUpgrade()

		Expect(m.exitCode()).To(Equal(exitFailed))
		Expect(m.problems()).To(ContainElements("available/dns: fail", "coverage: inconclusive"))
	})

	It("judges a scale-up and an outage with no upgrade under --scope all, until a signal", func() {
		m := watch("--scope", "all")
		act.AddWorker("worker-2")
		act.Blip("dns", testcluster.Progressing, "NewNode", "")
		act.Blip("console", testcluster.Available, "Down", "")
		m.awaitOutput(`console.*Down`)

		Expect(m.stop(syscall.SIGTERM)).To(Equal(exitFailed))
		Expect(m.problems()).To(ConsistOf("available/console: fail", "scale-up/dns: fail"))
		Expect(m.result().Scope).To(Equal("all"))
	})
})

var _ = Describe("Other shapes of cluster", func() {
	It("finishes on a hosted cluster, and says that workers were not followed", func(ctx context.Context) {
		ownCluster(ctx, testcluster.Options{Flavor: testcluster.Hosted})
		act.Install(testcluster.Installation{Topology: configv1.ExternalTopologyMode})
		m := watch()
		act.Upgrade(next)

		m.expectPass()
		Expect(m.result().Cluster.Topology).To(Equal("External"))
		Expect(m.printed()).To(MatchRegexp(`(?i)workers were not followed`))
	})

	It("passes a multi-arch migration", func() {
		act.Install(testcluster.Installation{})
		m := watch()
		act.StartMultiArchMigration()
		act.BeginRollout("machine-config")
		act.BeginPoolUpdate("worker")
		act.FinishUpgrade()
		act.FinishPoolUpdate("worker")

		m.expectPass()
		Expect(m.caseOf("time-limit/machine-config").Outcome).To(Equal(result.Pass))
	})

	It("skips an outage on a single node, and still lists it", func() {
		act.Install(testcluster.Installation{Topology: configv1.SingleReplicaTopologyMode})
		m := watch()
		act.StartUpgrade(next)
		act.Blip("dns", testcluster.Available, "Down", "")
		act.FinishUpgrade()

		m.expectPass()
		Expect(m.caseOf("available/dns")).To(And(
			HaveField("Outcome", result.Skip), HaveField("Detail", Not(BeEmpty())), HaveField("Findings", HaveLen(1))))
	})
})
