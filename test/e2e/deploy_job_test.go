package e2e_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func deployedJobs() dynamic.ResourceInterface {
	return cluster.API.Dynamic.Resource(batchv1.SchemeGroupVersion.WithResource("jobs")).Namespace(deployedName)
}

func storedJob(ctx context.Context) *batchv1.Job {
	GinkgoHelper()
	stored, err := deployedJobs().Get(ctx, deployedName, metav1.GetOptions{})
	Expect(err).NotTo(HaveOccurred())
	var job batchv1.Job
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &job)).To(Succeed())
	return &job
}

// awaitJob waits for the Job controller to end the Job in that way.
func awaitJob(ctx context.Context, end batchv1.JobConditionType, reason string) *batchv1.Job {
	GinkgoHelper()
	Eventually(ctx, storedJob).WithTimeout(waitTimeout).Should(HaveField("Status.Conditions", ContainElement(And(
		HaveField("Type", end), HaveField("Status", corev1.ConditionTrue), HaveField("Reason", reason)))))
	return storedJob(ctx)
}

// evict asks for what a drain asks for.
func evict(ctx context.Context, pod *corev1.Pod) {
	GinkgoHelper()
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Namespace: pod.Namespace}}
	Expect(deployedPods().EvictV1(ctx, eviction)).To(Succeed())
}

var _ = Describe("deploy: the Job", func() {
	var m *monitor

	BeforeEach(func(ctx context.Context) {
		act.Install(testcluster.Installation{})
		m = newMonitor().asServiceAccount(ctx)
		applyDeployed(ctx, "in-cluster/job.yaml")
	})

	It("has pods that the server accepts under the restricted standard", func(ctx context.Context) {
		applyDeployed(ctx, "in-cluster/reader.yaml")
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "of-the-job"}, Spec: storedJob(ctx).Spec.Template.Spec}
		Expect(pod.Spec.ServiceAccountName).To(Equal(deployedName))
		pods, dryRun := deployedPods(), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
		_, err := pods.Create(ctx, pod, dryRun)
		Expect(err).NotTo(HaveOccurred())

		pod.Spec.SecurityContext = nil
		_, err = pods.Create(ctx, pod, dryRun)
		Expect(err).To(MatchError(ContainSubstring("violates PodSecurity")))
	})

	Describe("under the real Job controller", func() {
		var node *kubelet

		BeforeEach(func(ctx context.Context) {
			stop, err := cluster.StartController(ctx, "job")
			if errors.Is(err, testcluster.ErrNoControllers) {
				skipOutsideCI(err)
			}
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(stop)
			node = &kubelet{monitor: m}
		})

		It("outlives evictions, sees what happened meanwhile, and fails on the verdict", func(ctx context.Context) {
			node.startPod(ctx).awaitReady()
			act.StartUpgrade(next)
			evict(ctx, node.pod)
			node.terminatePod(ctx)
			Expect(m.result().Verdict).To(Equal(result.Inconclusive))

			act.Blip("dns", testcluster.Available, "BetweenPods", "")
			node.startPod(ctx).awaitReady()
			// This one outlasts its grace period, so only its condition excuses it.
			evict(ctx, node.pod)
			node.killPod(ctx)

			node.startPod(ctx).awaitReady()
			act.FinishUpgrade()
			Expect(m.expectOnlyFailure("available/dns").Reasons).To(ConsistOf("BetweenPods"))
			node.reportExit(ctx, m.exitCode())
			job := awaitJob(ctx, batchv1.JobFailed, batchv1.JobReasonPodFailurePolicy)
			Expect(job.Status.Failed).To(BeEquivalentTo(1), "an eviction must not count")
		})

		It("does not complete when its pod is deleted while the cluster settles, "+
			"though the monitor passes", func(ctx context.Context) {
			m.policy = writeFile(m.dir, "slow.yaml", "upgrade: {settle: 1h}")
			node.startPod(ctx).awaitReady()
			act.Upgrade(next)
			m.awaitOutput("to settle")
			Expect(deployedPods().Delete(ctx, node.pod.Name, metav1.DeleteOptions{})).To(Succeed())
			node.terminatePod(ctx)
			Expect(m.result().Verdict).To(Equal(result.Pass))

			Expect(os.Remove(m.artifact(resultFile))).To(Succeed())
			m.withPolicy("")
			node.startPod(ctx).expectPass()
			node.reportExit(ctx, m.exitCode())
			Expect(awaitJob(ctx, batchv1.JobComplete, batchv1.JobReasonCompletionsReached).Status.Failed).To(BeZero())
		})

		It("fails on an inconclusive verdict, which the next Job on the volume does not repeat", func(ctx context.Context) {
			act.StartUpgrade(next)
			node.startPod(ctx).awaitReady()
			act.FinishUpgrade()
			node.reportExit(ctx, m.exitCode())
			Expect(m.result().Verdict).To(Equal(result.Inconclusive))
			awaitJob(ctx, batchv1.JobFailed, batchv1.JobReasonPodFailurePolicy)

			inBackground := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
			Expect(deployedJobs().Delete(ctx, deployedName, inBackground)).To(Succeed())
			applyDeployed(ctx, "in-cluster/job.yaml")
			// The first upgrade's window has closed, so the second Job waits.
			node.startPod(ctx).awaitReady()
			act.Upgrade(afterNext)
			m.expectPass()
			Expect(m.result().Upgrades).To(ConsistOf(HaveField("ToVersion", afterNext)))
		})

		It("counts a pod that cannot start against the backoff limit, and starts another", func(ctx context.Context) {
			m.policy = filepath.Join(m.dir, "missing.yaml")
			Expect(node.startPod(ctx).exitCode()).To(Equal(exitBadInput))
			node.reportExit(ctx, m.exitCode())
			awaitPendingPod(ctx)
			Eventually(ctx, storedJob).WithTimeout(waitTimeout).Should(HaveField("Status.Failed", BeEquivalentTo(1)))
		})
	})
})
