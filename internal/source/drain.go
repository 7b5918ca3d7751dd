package source

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// StalledDrain is how long a drain must have lasted for its node's pods to be
// looked at. It is twice a pod's default grace period.
const StalledDrain = time.Minute

// Budget reduces a PodDisruptionBudget.
func Budget(pdb *policyv1.PodDisruptionBudget) recording.Budget {
	return recording.Budget{
		Namespace: pdb.Namespace,
		Name:      pdb.Name,
		Allowed:   int(pdb.Status.DisruptionsAllowed),
		Expected:  int(pdb.Status.ExpectedPods),
		Healthy:   int(pdb.Status.CurrentHealthy),
		Desired:   int(pdb.Status.DesiredHealthy),
	}
}

// Drain reduces the pods of a node that is being drained, given the budgets of
// their namespaces. It keeps only the pods that hold the drain up.
func Drain(node string, pods []*corev1.Pod, budgets []*policyv1.PodDisruptionBudget) *recording.Drain {
	drain := &recording.Drain{Node: node}
	for _, pod := range pods {
		if !IsDrained(pod) {
			continue
		}
		left := recording.DrainPod{Namespace: pod.Namespace, Name: pod.Name}
		if pod.DeletionTimestamp != nil {
			left.Deadline, left.Finalizers = pod.DeletionTimestamp.UTC(), pod.Finalizers
		} else {
			left.Budgets = refusing(pod, budgets)
		}
		if pod.DeletionTimestamp != nil || len(left.Budgets) > 0 {
			drain.Pods = append(drain.Pods, left)
		}
	}
	slices.SortFunc(drain.Pods, func(a, b recording.DrainPod) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return drain
}

// IsDrained reports whether a drain evicts the pod. It leaves static pods and those of DaemonSets.
func IsDrained(pod *corev1.Pod) bool {
	_, static := pod.Annotations[corev1.MirrorPodAnnotationKey]
	owner := metav1.GetControllerOfNoCopy(pod)
	return !static && (owner == nil || owner.Kind != "DaemonSet")
}

// refusing returns the budgets for which the API server refuses to evict a pod.
func refusing(pod *corev1.Pod, budgets []*policyv1.PodDisruptionBudget) []recording.Budget {
	if slices.Contains([]corev1.PodPhase{corev1.PodPending, corev1.PodSucceeded, corev1.PodFailed}, pod.Status.Phase) {
		return nil
	}
	var selecting []recording.Budget
	allowed := false
	for _, pdb := range budgets {
		if selects(pdb, pod) {
			selecting = append(selecting, Budget(pdb))
			allowed = allows(pdb, pod)
		}
	}
	if len(selecting) == 1 && allowed {
		return nil
	}
	slices.SortFunc(selecting, func(a, b recording.Budget) int { return cmp.Compare(a.Name, b.Name) })
	return selecting
}

func selects(pdb *policyv1.PodDisruptionBudget, pod *corev1.Pod) bool {
	if pdb.Namespace != pod.Namespace {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(pdb.Spec.Selector)
	return err == nil && selector.Matches(labels.Set(pod.Labels))
}

// allows reports whether a budget lets one of its pods go. One that is not Ready
// costs the budget nothing.
func allows(pdb *policyv1.PodDisruptionBudget, pod *corev1.Pod) bool {
	if pdb.Status.DisruptionsAllowed > 0 {
		return true
	}
	ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
	policy := pdb.Spec.UnhealthyPodEvictionPolicy
	met := pdb.Status.DesiredHealthy > 0 && pdb.Status.CurrentHealthy >= pdb.Status.DesiredHealthy
	return !ready && (met || policy != nil && *policy == policyv1.AlwaysAllow)
}
