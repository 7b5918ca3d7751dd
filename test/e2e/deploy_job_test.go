package e2e_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/testing/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// There is no kubelet and no Job controller here, so these stand in for them.
const (
	jobCompletes = "Complete"
	jobRetries   = string(batchv1.PodFailurePolicyActionIgnore)
	jobCounts    = string(batchv1.PodFailurePolicyActionCount)
	jobFails     = string(batchv1.PodFailurePolicyActionFailJob)
)

// jobReaction is what becomes of the Job when its pod exits with no conditions set.
func jobReaction(job *batchv1.Job, exitCode int) string {
	if exitCode == 0 {
		return jobCompletes
	}
	for _, rule := range job.Spec.PodFailurePolicy.Rules {
		if on := rule.OnExitCodes; on != nil && slices.Contains(on.Values, int32(exitCode)) == (on.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn) {
			return string(rule.Action)
		}
	}
	return jobCounts
}

// createJob returns the Job as the server stored it, with its UID and labels.
func createJob(ctx context.Context) *batchv1.Job {
	GinkgoHelper()
	applyDeployed(ctx, "in-cluster/job.yaml")
	stored, err := deployedJobs().Get(ctx, deployedName, metav1.GetOptions{})
	Expect(err).NotTo(HaveOccurred())
	var job batchv1.Job
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &job)).To(Succeed())
	return &job
}

func deployedJobs() dynamic.ResourceInterface {
	return cluster.API.Dynamic.Resource(batchv1.SchemeGroupVersion.WithResource("jobs")).Namespace(deployedName)
}

// startPod runs the Job's command line, with the monitor's folder for the
// persistent volume and a new one for any other.
func (m *monitor) startPod(job *batchv1.Job) *monitor {
	GinkgoHelper()
	pod := job.Spec.Template.Spec
	container := pod.Containers[0]
	var substitutions []string
	for _, mount := range container.VolumeMounts {
		dir := GinkgoT().TempDir()
		if slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name && v.PersistentVolumeClaim != nil }) {
			dir = m.dir
		}
		substitutions = append(substitutions, mount.MountPath+"/", dir+"/")
	}
	for _, variable := range container.Env {
		label := strings.TrimSuffix(strings.TrimPrefix(variable.ValueFrom.FieldRef.FieldPath, "metadata.labels['"), "']")
		Expect(job.Spec.Template.Labels).To(HaveKey(label))
		substitutions = append(substitutions, "$("+variable.Name+")", job.Spec.Template.Labels[label])
	}
	expand := strings.NewReplacer(substitutions...)
	args := slices.Concat(container.Command, container.Args)
	for i := range args {
		args[i] = expand.Replace(args[i])
		Expect(args[i]).NotTo(MatchRegexp(`\$[$(]`), "the kubelet would expand this")
	}
	Expect(args[0]).To(Equal("bash"))
	m.artifacts = filepath.Join(m.dir, string(job.UID))
	m.readyFile = expand.Replace(container.ReadinessProbe.Exec.Command[2])
	m.env = []string{"KUBECONFIG=" + m.kubeconfig}
	m.startBash(append(args[1:], "--policy", m.policy)...)
	// Killing bash alone would leave the monitor running.
	group, exited := m.cmd.Process.Pid, m.exited
	DeferCleanup(func() {
		select {
		case <-exited:
		default:
			Expect(syscall.Kill(-group, syscall.SIGKILL)).To(Or(Succeed(), MatchError(syscall.ESRCH)))
		}
	})
	return m
}

var _ = Describe("deploy: the Job", func() {
	var job *batchv1.Job
	var m *monitor

	BeforeEach(func(ctx context.Context) {
		act.Install(testcluster.Installation{})
		m = newMonitor().asServiceAccount(ctx)
		job = createJob(ctx)
	})

	It("has pods that the server accepts under the restricted standard", func(ctx context.Context) {
		applyDeployed(ctx, "in-cluster/reader.yaml")
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "of-the-job"}, Spec: job.Spec.Template.Spec}
		Expect(pod.Spec.ServiceAccountName).To(Equal(deployedName))
		pods, dryRun := cluster.API.Core.Pods(deployedName), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
		_, err := pods.Create(ctx, pod, dryRun)
		Expect(err).NotTo(HaveOccurred())

		pod.Spec.SecurityContext = nil
		_, err = pods.Create(ctx, pod, dryRun)
		Expect(err).To(MatchError(ContainSubstring("violates PodSecurity")))
	})

	It("is retried after a drain, sees what happened meanwhile, and fails on the verdict", func() {
		m.startPod(job).awaitReady()
		act.StartUpgrade(next)
		Expect(jobReaction(job, m.stop(syscall.SIGTERM))).To(Equal(jobRetries))
		Expect(m.result().Verdict).To(Equal(result.Inconclusive))

		act.Blip("dns", testcluster.Available, "BetweenPods", "")
		m.startPod(job).awaitReady()
		Expect(jobReaction(job, m.stop(syscall.SIGTERM))).To(Equal(jobRetries))
		Expect(m.result().Verdict).To(Equal(result.Fail))

		m.startPod(job).awaitReady()
		act.FinishUpgrade()
		Expect(m.expectOnlyFailure("available/dns").Reasons).To(ConsistOf("BetweenPods"))
		Expect(jobReaction(job, m.exitCode())).To(Equal(jobFails))
	})

	It("does not complete on a drain while the cluster settles, though the monitor passes", func() {
		m.policy = writeFile(m.dir, "slow.yaml", "upgrade: {settle: 1h}")
		m.startPod(job).awaitReady()
		act.Upgrade(next)
		m.awaitOutput("to settle")
		Expect(jobReaction(job, m.stop(syscall.SIGTERM))).To(Equal(jobRetries))
		Expect(m.result().Verdict).To(Equal(result.Pass))

		Expect(os.Remove(m.artifact(resultFile))).To(Succeed())
		m.withPolicy("").startPod(job).expectPass()
		Expect(jobReaction(job, m.exitCode())).To(Equal(jobCompletes))
	})

	It("does not repeat the verdict of an earlier Job on the same volume", func(ctx context.Context) {
		m.startPod(job).awaitReady()
		act.Upgrade(next)
		m.expectPass()

		Expect(deployedJobs().Delete(ctx, deployedName, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})).To(Succeed())
		// The first upgrade's window has closed, so the second Job waits.
		m.startPod(createJob(ctx)).awaitReady()
		act.StartUpgrade(afterNext)
		act.Blip("dns", testcluster.Available, "Down", "")
		act.FinishUpgrade()
		m.expectOnlyFailure("available/dns")
		Expect(m.result().Upgrades).To(ConsistOf(HaveField("ToVersion", afterNext)))
	})

	It("fails on an inconclusive verdict", func() {
		act.StartUpgrade(next)
		m.startPod(job).awaitReady()
		act.FinishUpgrade()
		Expect(jobReaction(job, m.exitCode())).To(Equal(jobFails))
		Expect(m.result().Verdict).To(Equal(result.Inconclusive))
	})

	It("counts a pod that cannot start against the backoff limit", func() {
		m.policy = filepath.Join(m.dir, "missing.yaml")
		Expect(jobReaction(job, m.startPod(job).exitCode())).To(Equal(jobCounts))
	})
})
