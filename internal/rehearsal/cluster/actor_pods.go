package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CreateNamespace creates a namespace unless it exists.
func (a *Actor) CreateNamespace(name string) {
	a.step("creating Namespace "+name, func(ctx context.Context) error {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		_, err := a.server.Core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	})
}

// CreatePod creates a pod, giving it a container named "main" if it has none.
// A status that has a phase follows in a second write.
func (a *Actor) CreatePod(pod *corev1.Pod) {
	pod = pod.DeepCopy()
	if len(pod.Spec.Containers) == 0 {
		pod.Spec.Containers = []corev1.Container{{Name: "main", Image: "example.invalid/operand"}}
	}
	a.step("creating Pod "+pod.Name, func(ctx context.Context) error {
		_, err := a.server.Core.Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{})
		return err
	})
	if pod.Status.Phase != "" {
		a.EditPod(pod.Namespace, pod.Name, func(s *corev1.PodStatus) {
			pod.Status.QOSClass = s.QOSClass
			*s = pod.Status
		})
	}
}

// EditPod changes a pod's status in one write.
func (a *Actor) EditPod(namespace, name string, change func(*corev1.PodStatus)) {
	client := a.server.Core.Pods(namespace)
	edit(a, "Pod", name, client.Get, client.UpdateStatus, func(pod *corev1.Pod) { change(&pod.Status) })
}

// DeletePod deletes a pod. There is no kubelet, so with a grace period a pod on
// a node stays Terminating.
func (a *Actor) DeletePod(namespace, name string, graceSeconds int64) {
	a.step("deleting Pod "+name, func(ctx context.Context) error {
		return a.server.Core.Pods(namespace).Delete(ctx, name, metav1.DeleteOptions{GracePeriodSeconds: &graceSeconds})
	})
}

func (a *Actor) podsOn(node string) (pods []corev1.Pod) {
	a.step("listing the Pods of "+node, func(ctx context.Context) error {
		list, err := a.server.Core.Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node})
		if err == nil {
			pods = list.Items
		}
		return err
	})
	return pods
}

// EvictFrom is one round of a drain. It asks for the eviction of each of the node's pods
// that no DaemonSet owns, and names those that it found, so none means that it is done.
func (a *Actor) EvictFrom(node string) (found []string) {
	for _, pod := range a.podsOn(node) {
		if owner := metav1.GetControllerOf(&pod); owner != nil && owner.Kind == "DaemonSet" {
			continue
		}
		name := pod.Namespace + "/" + pod.Name
		if pod.DeletionTimestamp == nil && !a.evict(pod.Namespace, pod.Name, nil) {
			name += " (its disruption budget refuses)"
		}
		found = append(found, name)
	}
	return found
}

// StartingPods names the node's pods that have yet to be Ready, or to complete.
func (a *Actor) StartingPods(node string) (names []string) {
	for _, pod := range a.podsOn(node) {
		if pod.DeletionTimestamp == nil && !hasEnded(&pod) && !isPodReady(&pod) {
			names = append(names, pod.Namespace+"/"+pod.Name)
		}
	}
	return names
}
