package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

// PodStart is how long the stand-in kubelet takes to make a pod Ready.
const PodStart = 2 * time.Second

// podStop is how long it takes to finish a pod's deletion.
const podStop = time.Second

// kubelet stands in for that of every node. It runs no container. On a Ready node a pod
// becomes Ready, or completes if it is a job's, and its deletion finishes. On any other,
// pods are not Ready.
type kubelet struct {
	server *APIServer
	// began is when work on a pod was first found to be waiting.
	began map[podWork]time.Time
	// addresses counts those handed out.
	addresses int
}

type podWork struct {
	pod      types.UID
	stopping bool
}

// run works until the context ends. A write that fails is tried again in the next round.
func (k *kubelet) run(ctx context.Context) {
	pods, nodes := k.follow(ctx, "pods", &corev1.Pod{}), k.follow(ctx, "nodes", &corev1.Node{})
	for ticks := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-ticks {
		waiting := map[podWork]time.Time{}
		for _, item := range pods.List() {
			pod := item.(*corev1.Pod)
			if node, exists, _ := nodes.GetByKey(pod.Spec.NodeName); exists {
				_ = k.sync(ctx, pod, isReady(node.(*corev1.Node)), waiting)
			}
		}
		k.began = waiting
	}
}

func (k *kubelet) follow(ctx context.Context, resource string, example runtime.Object) cache.Store {
	source := cache.NewListWatchFromClient(k.server.Core.RESTClient(), resource, "", fields.Everything())
	informer := cache.NewSharedInformer(source, example, 0)
	go informer.RunWithContext(ctx)
	return informer.GetStore()
}

// sync does what is due for a pod, and notes in waiting what is not due yet.
func (k *kubelet) sync(ctx context.Context, pod *corev1.Pod, nodeReady bool, waiting map[podWork]time.Time) error {
	work := podWork{pod.UID, pod.DeletionTimestamp != nil}
	due := func(delay time.Duration) bool {
		if waiting[work] = k.began[work]; waiting[work].IsZero() {
			waiting[work] = time.Now()
		}
		return time.Since(waiting[work]) >= delay
	}
	client := k.server.Core.Pods(pod.Namespace)
	switch {
	case !nodeReady && isPodReady(pod):
		pod = pod.DeepCopy()
		setPodCondition(pod, corev1.PodReady, corev1.ConditionFalse, time.Now())
	case !nodeReady:
		return nil
	case work.stopping && due(podStop):
		return client.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID},
		})
	case !work.stopping && !hasEnded(pod) && !isPodReady(pod) && due(PodStart):
		pod = k.started(ctx, pod)
	default:
		return nil
	}
	_, err := client.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

// started returns the pod as it is once its containers are up, or for a job's, done.
func (k *kubelet) started(ctx context.Context, pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	s, now := &pod.Status, metav1.Now()
	if s.PodIP == "" {
		k.addresses++
		s.PodIP = fmt.Sprintf("192.0.2.%d", 1+k.addresses%254) // For documentation, so it leads nowhere.
		s.StartTime = &now
	}
	completed := corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: now, FinishedAt: now},
	}
	s.InitContainerStatuses = containerStatuses(pod.Spec.InitContainers, completed)
	setPodCondition(pod, corev1.PodInitialized, corev1.ConditionTrue, now.Time)
	if pod.Spec.RestartPolicy != corev1.RestartPolicyAlways {
		s.Phase, s.ContainerStatuses = corev1.PodSucceeded, containerStatuses(pod.Spec.Containers, completed)
		return pod
	}
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
	s.Phase, s.ContainerStatuses = corev1.PodRunning, containerStatuses(pod.Spec.Containers, running)
	setPodCondition(pod, corev1.ContainersReady, corev1.ConditionTrue, now.Time)
	setPodCondition(pod, corev1.PodReady, corev1.ConditionTrue, now.Add(-k.minReady(ctx, pod)))
	return pod
}

// minReady returns the minReadySeconds of the pod's workload, by which Ready is backdated.
// A reboot takes seconds here, so a pod that waited them out would still be unavailable
// when the next node went down, which it would not be on a real cluster.
func (k *kubelet) minReady(ctx context.Context, pod *corev1.Pod) time.Duration {
	owner := metav1.GetControllerOf(pod)
	if owner == nil || owner.APIVersion != appsv1.SchemeGroupVersion.String() {
		return 0
	}
	resource, _ := meta.UnsafeGuessKindToResource(appsv1.SchemeGroupVersion.WithKind(owner.Kind))
	workload, err := k.server.Dynamic.Resource(resource).Namespace(pod.Namespace).Get(ctx, owner.Name, metav1.GetOptions{})
	if err != nil {
		return 0
	}
	seconds, _, _ := unstructured.NestedInt64(workload.Object, "spec", "minReadySeconds")
	return time.Duration(seconds) * time.Second
}

func containerStatuses(containers []corev1.Container, state corev1.ContainerState) []corev1.ContainerStatus {
	var statuses []corev1.ContainerStatus
	for _, c := range containers {
		statuses = append(statuses, corev1.ContainerStatus{
			Name: c.Name, Image: c.Image, State: state, Ready: state.Running != nil, Started: new(state.Running != nil),
		})
	}
	return statuses
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func isPodReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func setPodCondition(pod *corev1.Pod, kind corev1.PodConditionType, status corev1.ConditionStatus, since time.Time) {
	others := slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	pod.Status.Conditions = append(others, //nolint:gocritic // others is what is left of that slice.
		corev1.PodCondition{Type: kind, Status: status, LastTransitionTime: metav1.NewTime(since)})
}
