package e2e_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// kubelet stands in for the scheduler and the kubelet, which needs a container
// runtime. It runs the Job's pods as processes, one after another.
type kubelet struct {
	monitor *monitor
	// pod is the latest.
	pod *corev1.Pod
}

func deployedPods() corev1client.PodInterface { return cluster.API.Core.Pods(deployedName) }

// awaitPendingPod waits for the Job controller to create a pod.
func awaitPendingPod(ctx context.Context) *corev1.Pod {
	GinkgoHelper()
	var pending []corev1.Pod
	Eventually(func(g Gomega) {
		list, err := deployedPods().List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Pending"})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(list.Items).To(HaveLen(1))
		pending = list.Items
	}).Should(Succeed(), "the Job controller created no pod")
	return &pending[0]
}

// startPod binds the Job's next pod to a node, and runs its command line.
func (k *kubelet) startPod(ctx context.Context) *monitor {
	GinkgoHelper()
	k.pod = awaitPendingPod(ctx)
	binding := &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: k.pod.Name},
		Target:     corev1.ObjectReference{Name: "worker-0"},
	}
	Expect(deployedPods().Bind(ctx, binding, metav1.CreateOptions{})).To(Succeed())
	k.reportStatus(ctx, corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})

	m, container, expand := k.monitor, k.pod.Spec.Containers[0], k.expander()
	args := slices.Concat(container.Command, container.Args)
	for i := range args {
		args[i] = expand.Replace(args[i])
		Expect(args[i]).NotTo(MatchRegexp(`\$[$(]`), "the kubelet would expand this")
	}
	Expect(args[0]).To(Equal("bash"))
	m.artifacts = filepath.Join(m.dir, string(metav1.GetControllerOf(k.pod).UID))
	m.readyFile = expand.Replace(container.ReadinessProbe.Exec.Command[2])
	m.env = []string{"KUBECONFIG=" + m.kubeconfig}
	return m.startBash(append(args[1:], "--policy", m.policy)...)
}

// expander fills in the pod's variables, and puts the monitor's folder for the
// persistent volume and a new one for any other.
func (k *kubelet) expander() *strings.Replacer {
	GinkgoHelper()
	container := k.pod.Spec.Containers[0]
	var substitutions []string
	for _, mount := range container.VolumeMounts {
		persists := func(v corev1.Volume) bool { return v.Name == mount.Name && v.PersistentVolumeClaim != nil }
		dir := GinkgoT().TempDir()
		if slices.ContainsFunc(k.pod.Spec.Volumes, persists) {
			dir = k.monitor.dir
		}
		substitutions = append(substitutions, mount.MountPath+"/", dir+"/")
	}
	for _, variable := range container.Env {
		label := strings.TrimSuffix(strings.TrimPrefix(variable.ValueFrom.FieldRef.FieldPath, "metadata.labels['"), "']")
		Expect(k.pod.Labels).To(HaveKey(label))
		substitutions = append(substitutions, "$("+variable.Name+")", k.pod.Labels[label])
	}
	return strings.NewReplacer(substitutions...)
}

// terminatePod is what follows the pod's deletion.
func (k *kubelet) terminatePod(ctx context.Context) {
	GinkgoHelper()
	k.reportExit(ctx, k.monitor.stop(syscall.SIGTERM))
}

// killPod is what follows the end of its grace period.
func (k *kubelet) killPod(ctx context.Context) {
	GinkgoHelper()
	Expect(syscall.Kill(-k.monitor.cmd.Process.Pid, syscall.SIGKILL)).To(Succeed())
	Eventually(k.monitor.exited).Should(BeClosed())
	k.reportExit(ctx, 128+int(syscall.SIGKILL))
}

// reportExit dates the exit an hour back, so that the Job controller's pause
// before the next pod is over already.
func (k *kubelet) reportExit(ctx context.Context, code int) {
	GinkgoHelper()
	phase := corev1.PodFailed
	if code == 0 {
		phase = corev1.PodSucceeded
	}
	exit := &corev1.ContainerStateTerminated{ExitCode: int32(code), FinishedAt: metav1.NewTime(time.Now().Add(-time.Hour))}
	k.reportStatus(ctx, phase, corev1.ContainerState{Terminated: exit})
}

func (k *kubelet) reportStatus(ctx context.Context, phase corev1.PodPhase, state corev1.ContainerState) {
	GinkgoHelper()
	pod, err := deployedPods().Get(ctx, k.pod.Name, metav1.GetOptions{})
	Expect(err).NotTo(HaveOccurred())
	pod.Status.Phase = phase
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: pod.Spec.Containers[0].Name, State: state}}
	Expect(deployedPods().UpdateStatus(ctx, pod, metav1.UpdateOptions{})).Error().NotTo(HaveOccurred())
}
