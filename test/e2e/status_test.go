package e2e_test

import (
	"context"
	"encoding/json"
	"slices"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// status runs `status` to its end.
func (m *monitor) status(args ...string) (exitCode int) {
	GinkgoHelper()
	return m.start(append([]string{"status", "--kubeconfig", m.kubeconfig}, args...)...).exitCode()
}

func subjects(obstacles []result.Obstacle) (names []string) {
	for _, o := range obstacles {
		names = append(names, string(o.Kind)+" "+o.Name)
	}
	return names
}

// guardLedger gives the app ledger two pods on the first workers, and a budget that wants so many up.
func guardLedger(minAvailable int32) {
	act.RunApp("shop", "ledger", "worker-0", "worker-1")
	act.SetBudget("shop", "ledger", minAvailable)
	act.SyncBudget("shop", "ledger", 2)
}

// drainWorker leaves the control plane upgraded, and worker-0 draining.
func drainWorker() {
	act.StartUpgrade(next)
	act.BeginPoolUpdate("worker")
	act.FinishUpgrade()
	act.Drain("worker-0")
}

var _ = Describe("What is in the way", func() {
	var m *monitor
	BeforeEach(func(ctx context.Context) {
		act.Install(testcluster.Installation{})
		m = newMonitor().asServiceAccount(ctx)
	})

	// look waits for the server's cache of budgets, which may lag.
	look := func(obstacles ...any) (s status.Status) {
		GinkgoHelper()
		Eventually(func() []string {
			s = status.Status{}
			code := m.status("--output", "json")
			Expect(json.Unmarshal(m.output.Contents(), &s)).To(Succeed())
			Expect(code).To(Equal(min(len(s.Obstacles), 1)))
			return subjects(s.Obstacles)
		}).Should(HaveExactElements(obstacles...))
		return s
	}

	It("status finds a cluster fit, unfit, and fit again after its upgrade", func() {
		guardLedger(1)
		Expect(look()).To(
			And(HaveField("Phase", status.Idle), HaveField("Upgrade", BeNil()), HaveField("Unchecked", HaveLen(1))))

		act.SetBudget("shop", "ledger", 2)
		act.SyncBudget("shop", "ledger", 2)
		act.Flip("dns", testcluster.Degraded, "Slow", "")
		act.Cordon("master-1")
		act.SetCondition("etcd", "Upgradeable", testcluster.False, "Backup", "")
		s := look("node master-1", "budget shop/ledger", "operator dns", "operator etcd")
		Expect(s.Version).To(Equal(installed))

		act.SetBudget("shop", "ledger", 1)
		act.SyncBudget("shop", "ledger", 2)
		act.Recover("dns", testcluster.Degraded)
		act.EditNode("master-1", func(node *corev1.Node) { node.Spec.Unschedulable = false })
		act.SetCondition("etcd", "Upgradeable", testcluster.True, "", "")
		act.Upgrade(next)
		Expect(look().Upgrade).To(And(
			HaveField("FromVersion", installed), HaveField("ToVersion", next), HaveField("Completed", Not(BeZero()))))
	})

	It("status follows a budget to the pod that it lacks, once the drain has lasted", func(ctx context.Context) {
		guardLedger(1)
		act.EditPod("shop", "ledger-1", func(s *corev1.PodStatus) { s.Conditions = nil })
		Expect(cluster.API.Policy.PodDisruptionBudgets("shop").Patch(ctx, "ledger", types.MergePatchType,
			[]byte(`{"status": {"currentHealthy": 1, "disruptionsAllowed": 0}}`), metav1.PatchOptions{}, "status")).
			Error().NotTo(HaveOccurred())
		drainWorker()
		act.DateCordon("worker-0", time.Now())
		Expect(look().Pools).To(ContainElement(HaveField("Updating", ConsistOf(HaveField("Name", "worker-0")))))
		act.DateCordon("worker-0", time.Now().Add(-5*time.Minute))
		look("pod shop/ledger-1", "budget shop/ledger", "pod shop/ledger-0", "node worker-0")
	})

	It("status follows an unhealthy operator to its pod, and reads no healthy one's", func(ctx context.Context) {
		loopEveryWorkload(ctx)
		look()
		act.Flip("dns", testcluster.Degraded, "Slow", "")
		Expect(look("pod "+operandNamespace+"/daemonset", "operator dns").Obstacles[1].CausedBy).To(HavePrefix("pod/"))
	})

	It("status only lists, and says so where it may not list budgets", func() {
		guardLedger(2)
		requests := auditRequests()
		Expect(m.as(watcher).status()).To(Equal(exitInconclusive))
		Expect(m.printed()).To(ContainSubstring("PodDisruptionBudgets: no permission to list poddisruptionbudgets"))
		Eventually(requests).Should(And(Not(BeEmpty()), HaveEach(HaveField("Verb", "list"))))
	})

	It("status exits 2 where it cannot look", func() {
		Expect(m.as(testcluster.Bob).status()).To(Equal(exitBadInput))
		Expect(m.printed()).To(ContainSubstring("cannot list clusterversions"))
	})

	It("run warns before COMMAND starts, and starts it all the same", func() {
		guardLedger(2)
		look("budget shop/ledger")
		m.watch("--", "echo", "COMMAND", "began")
		m.awaitOutput("warning budget shop/ledger can never allow an eviction")
		m.awaitOutput("COMMAND began")
		Expect(m.stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
		Expect(readFile(m.artifact(recordingFile))).NotTo(ContainSubstring("ledger"))
	})

	It("run names the node, the pod and the budget of a blocked drain", func() {
		guardLedger(2)
		m.policy = writeFile(m.dir, "policy.yaml", "upgrade: {stalledDrain: 1s}\n")
		m.watch()
		drainWorker()
		m.awaitOutput("obstacle budget shop/ledger refuses the eviction of pod shop/ledger-0 from node worker-0")
		Expect(m.stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
		var told []result.Event
		Expect(m.events()).To(ContainElement(HaveField("Type", result.EventObstacle), &told))
		Expect(told).To(ConsistOf(HaveField("Chain", ContainElements("budget shop/ledger", "node worker-0"))))
		holding := slices.DeleteFunc(m.result().Obstacles, func(o result.Obstacle) bool { return o.Reason == result.Awaited })
		Expect(subjects(holding)).To(HaveExactElements("budget shop/ledger", "pod shop/ledger-0", "node worker-0"))
		Expect(act.Evict("shop", "ledger-0")).To(BeFalse())
	})
})
