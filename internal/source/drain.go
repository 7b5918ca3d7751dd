package source

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// StalledDrain is how long a drain must have lasted for its node's pods to be
// looked at. It is twice a pod's default grace period.
const StalledDrain = time.Minute

// Drain reduces the pods of a node that is being drained, given the budgets of
// their namespaces. It keeps only the pods that the drain is waiting for. It asks for a
// namespace's pods only if a budget there is short of some.
func Drain(node string, pods []*corev1.Pod, budgets []*policyv1.PodDisruptionBudget, podsOf PodsOf) *recording.Drain {
	drain := &recording.Drain{Node: node}
	for _, pod := range pods {
		if !IsDrained(pod) {
			continue
		}
		left := recording.DrainPod{Namespace: pod.Namespace, Name: pod.Name}
		if pod.DeletionTimestamp != nil {
			left.Deadline, left.Finalizers = pod.DeletionTimestamp.UTC(), pod.Finalizers
		} else {
			left.Budgets = refusing(pod, budgets, podsOf)
		}
		if pod.DeletionTimestamp != nil || !hasEnded(pod) {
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

// DrainError reduces a MachineConfigNode to its node's name and the error of the last
// attempt at a drain, which is "" unless that failed.
func DrainError(data []byte) (node, message string, err error) {
	var mcn struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	err = json.Unmarshal(data, &mcn, apiOptions)
	// The condition has the same status and reason while the drain is merely under way.
	if c := apimeta.FindStatusCondition(mcn.Status.Conditions, "Drained"); c != nil && c.Status != metav1.ConditionTrue {
		if said, failed := strings.CutPrefix(c.Message, "Error: "); failed {
			message = text.Clean(said, maxReason)
		}
	}
	return mcn.Metadata.Name, message, err
}
