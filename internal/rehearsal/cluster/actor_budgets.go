package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const appLabel = "app"

var budgets = policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")

// RunApp creates a user's Ready pods, APP-0 and so on, one on each of the nodes.
func (a *Actor) RunApp(namespace, app string, nodes ...string) {
	a.CreateNamespace(namespace)
	for i, node := range nodes {
		a.CreatePod(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: namespace, Name: fmt.Sprintf("%s-%d", app, i), Labels: map[string]string{appLabel: app},
			},
			Spec: corev1.PodSpec{NodeName: node},
			Status: corev1.PodStatus{
				Phase:      corev1.PodRunning,
				Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			},
		})
	}
}

// SetBudget creates or changes the app's disruption budget, which has its name.
// The status is left to the disruption controller, or to SyncBudget.
func (a *Actor) SetBudget(namespace, app string, minAvailable int32) {
	a.step("applying PodDisruptionBudget "+app, func(ctx context.Context) error {
		_, err := a.server.apply(ctx, &policyv1.PodDisruptionBudget{
			TypeMeta:   metav1.TypeMeta{APIVersion: policyv1.SchemeGroupVersion.String(), Kind: "PodDisruptionBudget"},
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: app},
			Spec: policyv1.PodDisruptionBudgetSpec{
				MinAvailable: new(intstr.FromInt32(minAvailable)),
				Selector:     &metav1.LabelSelector{MatchLabels: map[string]string{appLabel: app}},
			},
		})
		return err
	})
}

// SyncBudget writes the status that the disruption controller would, for so many healthy pods.
func (a *Actor) SyncBudget(namespace, app string, pods int32) {
	client := a.server.Policy.PodDisruptionBudgets(namespace)
	edit(a, "PodDisruptionBudget", app, client.Get, client.UpdateStatus, func(pdb *policyv1.PodDisruptionBudget) {
		desired := pdb.Spec.MinAvailable.IntVal
		pdb.Status = policyv1.PodDisruptionBudgetStatus{
			ObservedGeneration: pdb.Generation, ExpectedPods: pods, CurrentHealthy: pods, DesiredHealthy: desired,
			DisruptionsAllowed: max(pods-desired, 0),
		}
	})
}

// AwaitBudget waits until the disruption controller has seen the budget, and so many healthy pods.
func (a *Actor) AwaitBudget(namespace, app string, pods int32) {
	a.step("waiting for PodDisruptionBudget "+app, func(ctx context.Context) error {
		return poll(ctx, func(ctx context.Context) error {
			pdb, err := a.server.Policy.PodDisruptionBudgets(namespace).Get(ctx, app, metav1.GetOptions{})
			if err == nil && (pdb.Status.ObservedGeneration != pdb.Generation || pdb.Status.CurrentHealthy != pods) {
				return fmt.Errorf("its status is %v", &pdb.Status)
			}
			return err
		})
	})
}

// Evict asks for a pod's eviction, as a drain does. It returns false if a budget forbids that.
func (a *Actor) Evict(namespace, name string) (evicted bool) {
	return a.evict(namespace, name, &deleteNow)
}

func (a *Actor) evict(namespace, name string, options *metav1.DeleteOptions) (evicted bool) {
	a.step("evicting Pod "+name, func(ctx context.Context) error {
		err := a.server.Policy.Evictions(namespace).Evict(ctx, &policyv1.Eviction{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, DeleteOptions: options,
		})
		evicted = err == nil || apierrors.IsNotFound(err)
		if evicted || apierrors.IsTooManyRequests(err) {
			return nil
		}
		return err
	})
	return evicted
}
