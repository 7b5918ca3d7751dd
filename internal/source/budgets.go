package source

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// This file follows the eviction API. That asks no budget about a pod that is pending,
// has ended or is being deleted, and refuses one that has two. A pod that is not Ready
// costs a budget nothing. Any other needs disruptionsAllowed above 0.

// PodsOf returns the pods of a namespace that are known, which may be none.
type PodsOf func(namespace string) []*corev1.Pod

// budget is a PodDisruptionBudget with its selector parsed.
type budget struct {
	*policyv1.PodDisruptionBudget
	selector labels.Selector
}

func parseBudget(pdb *policyv1.PodDisruptionBudget) budget {
	selector, err := metav1.LabelSelectorAsSelector(pdb.Spec.Selector)
	if err != nil {
		selector = labels.Nothing()
	}
	return budget{pdb, selector}
}

func (b budget) selects(pod *corev1.Pod) bool {
	return b.Namespace == pod.Namespace && b.selector.Matches(labels.Set(pod.Labels))
}

func (b budget) reduce(podsOf PodsOf) recording.Budget {
	r := recording.Budget{
		Namespace: b.Namespace, Name: b.Name, Allowed: int(b.Status.DisruptionsAllowed),
		Expected: int(b.Status.ExpectedPods), Healthy: int(b.Status.CurrentHealthy), Desired: int(b.Status.DesiredHealthy),
	}
	if c := b.refusal(); c.Reason == policyv1.SyncFailedReason {
		r.Failure = text.Clean(cmp.Or(c.Message, c.Reason), maxReason)
	}
	if owner := metav1.GetControllerOfNoCopy(b); owner != nil {
		r.Manager = text.Clean(owner.Kind+" "+owner.Name, maxType)
	}
	if r.Allowed > 0 || r.NeverAllows() {
		return r
	}
	for _, pod := range podsOf(b.Namespace) {
		down := b.selects(pod) && !isReady(pod) && !hasEnded(pod) && pod.DeletionTimestamp == nil
		if down && (r.Down.Name == "" || pod.Name < r.Down.Name) {
			r.Down = recording.Peer{Name: pod.Name, Node: pod.Spec.NodeName, Reason: whyDown(pod)}
		}
	}
	return r
}

// refusal is the DisruptionAllowed condition if that is False, and else the zero one.
func (b budget) refusal() metav1.Condition {
	c := apimeta.FindStatusCondition(b.Status.Conditions, policyv1.DisruptionAllowedCondition)
	if c == nil || c.Status != metav1.ConditionFalse {
		return metav1.Condition{}
	}
	return *c
}

// migrates reports whether it is KubeVirt's, whose refusal starts the migration of the
// machine, and ends with it.
func (b budget) migrates() bool {
	return slices.ContainsFunc(b.OwnerReferences, func(o metav1.OwnerReference) bool {
		return o.Kind == "VirtualMachineInstance" && strings.HasPrefix(o.APIVersion, "kubevirt.io/")
	})
}

// allows reports whether it lets a pod go.
func (b budget) allows(ready bool) bool {
	policy := b.Spec.UnhealthyPodEvictionPolicy
	met := b.Status.DesiredHealthy > 0 && b.Status.CurrentHealthy >= b.Status.DesiredHealthy
	letsUnreadyGo := met || policy != nil && *policy == policyv1.AlwaysAllow
	return b.migrates() || b.Status.DisruptionsAllowed > 0 || !ready && letsUnreadyGo
}

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// isGuarded reports whether a drain would have to get the pod past its budgets.
func isGuarded(pod *corev1.Pod) bool {
	return IsDrained(pod) && !hasEnded(pod) && pod.Status.Phase != corev1.PodPending && pod.DeletionTimestamp == nil
}

func whyDown(pod *corev1.Pod) string {
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := c.State.Waiting; waiting != nil && waiting.Reason != "" {
			return text.Clean(waiting.Reason, maxType)
		}
	}
	if pod.Spec.NodeName == "" {
		return corev1.PodReasonUnschedulable
	}
	return "NotReady"
}

// refusing returns the budgets for which the API server refuses to evict a pod.
func refusing(pod *corev1.Pod, budgets []*policyv1.PodDisruptionBudget, podsOf PodsOf) []recording.Budget {
	var selecting []budget
	for _, pdb := range budgets {
		if b := parseBudget(pdb); b.selects(pod) {
			selecting = append(selecting, b)
		}
	}
	if !isGuarded(pod) || len(selecting) == 1 && selecting[0].allows(isReady(pod)) {
		return nil
	}
	var reduced []recording.Budget
	for _, b := range selecting {
		reduced = append(reduced, b.reduce(podsOf))
	}
	slices.SortFunc(reduced, func(a, b recording.Budget) int { return cmp.Compare(a.Name, b.Name) })
	return reduced
}

// guard is a budget, and what is known of the pods that a drain would ask it about.
type guard struct {
	budget
	pods []*corev1.Pod
	// whole is set if all its pods are known. Otherwise its counts stand for them.
	whole bool
}

func newGuard(pdb *policyv1.PodDisruptionBudget, pods []*corev1.Pod) guard {
	g := guard{budget: parseBudget(pdb)}
	selected := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !g.selects(pod) })
	g.whole = len(selected) >= max(g.counted(), 1)
	g.pods = slices.DeleteFunc(selected, func(pod *corev1.Pod) bool { return !isGuarded(pod) })
	return g
}

func (b budget) counted() int { return int(max(b.Status.ExpectedPods, b.Status.CurrentHealthy)) }

func (g *guard) refuses() bool {
	if g.whole {
		return slices.ContainsFunc(g.pods, func(pod *corev1.Pod) bool { return !g.allows(isReady(pod)) })
	}
	if g.refusal().Reason == policyv1.SyncFailedReason {
		return !g.allows(true)
	}
	return g.counted() > 0 && !g.allows(g.Status.CurrentHealthy > 0)
}

// shares reports whether one of its pods is surely the other's too, and whether one may be.
func (g *guard) shares(other *guard) (surely, perhaps bool) {
	if slices.ContainsFunc(g.pods, other.selects) {
		return true, true
	}
	ours, selectable := g.selector.Requirements()
	theirs, selectableToo := other.selector.Requirements()
	if g.whole || other.whole || g.counted() == 0 || other.counted() == 0 || !selectable || !selectableToo {
		return false, false
	}
	surely = true
	for _, r := range theirs {
		values := valuesOf(ours, r.Key())
		missed := func(value string) bool { return !r.Matches(labels.Set{r.Key(): value}) }
		if len(values) > 0 && len(slices.DeleteFunc(slices.Clone(values), missed)) == 0 {
			return false, false
		}
		surely = surely && (len(values) > 0 && !slices.ContainsFunc(values, missed) || slices.ContainsFunc(ours, r.Equal))
	}
	// A controller makes a budget for pods of its own, so two such are for different ones.
	apart := g.migrates() || other.migrates() ||
		metav1.GetControllerOfNoCopy(g) != nil && metav1.GetControllerOfNoCopy(other) != nil
	return surely, surely || !apart
}

// valuesOf returns those to which a selector confines a label, or none if it may have any.
func valuesOf(selector labels.Requirements, key string) []string {
	for _, r := range selector {
		if r.Key() == key && (r.Operator() == selection.Equals || r.Operator() == selection.In) {
			return r.ValuesUnsorted()
		}
	}
	return nil
}

// TightBudgets returns an event, in order, for each budget that would refuse a drain just
// now, or whose overlap with another only their pods could show.
func TightBudgets(budgets []*policyv1.PodDisruptionBudget, podsOf PodsOf, at time.Time) []recording.Event {
	budgets = slices.SortedFunc(slices.Values(budgets), func(a, b *policyv1.PodDisruptionBudget) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	var events []recording.Event
	for len(budgets) > 0 {
		namespace := budgets[0].Namespace
		pods := podsOf(namespace)
		var guards []guard
		for ; len(budgets) > 0 && budgets[0].Namespace == namespace; budgets = budgets[1:] {
			guards = append(guards, newGuard(budgets[0], pods))
		}
		for i := range guards {
			g := &guards[i]
			tight := g.reduce(func(string) []*corev1.Pod { return pods })
			surely, perhaps := overlap(guards, i)
			switch {
			case surely != "" || g.refuses():
				tight.Overlaps, tight.Since = surely, g.refusal().LastTransitionTime.UTC()
			case perhaps != "":
				tight.MayOverlap = perhaps
			default:
				continue
			}
			events = append(events, recording.Event{Time: at, Type: recording.BudgetEvent, Budget: &tight})
		}
	}
	return events
}

// overlap names a budget that surely shares a pod with that at i, or else one that may.
func overlap(guards []guard, i int) (surely, perhaps string) {
	for k := range guards {
		if k == i {
			continue
		}
		sure, may := guards[i].shares(&guards[k])
		sureToo, mayToo := guards[k].shares(&guards[i])
		if sure || sureToo {
			return guards[k].Name, ""
		}
		if may && mayToo && perhaps == "" {
			perhaps = guards[k].Name
		}
	}
	return "", perhaps
}
