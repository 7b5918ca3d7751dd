package obstacle

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	// budgetRecovery is how long a healthy budget may allow nothing, while the pod
	// that was last evicted is replaced.
	budgetRecovery = 2 * time.Minute
	// removalLag is how long after its grace period a pod may take to go.
	removalLag = 30 * time.Second

	shortReason = "InsufficientPods"
)

// findStuckDrains adds the node's drains that took too long or had a culprit, with the culprits.
func (t *finder) findStuckDrains(n *timeline.Node) {
	for _, drain := range t.nodeStretches(n, func(n *recording.Node) bool { return n.Draining }) {
		if drain.Open && t.NotReady(drain.Last) {
			continue // No pod can leave a node that is down, and that has a name of its own.
		}
		drain.From = drain.Began.Date(drain.Began.State.CordonedSince)
		stuck := t.Sight.Seen(recording.KindNode, drain.Span) >= slowDrain
		for _, w := range t.waits(n, drain) {
			// A drain that got past a culprit is not stuck for that.
			if t.findCulprit(n, drain, &w) && w.Open == drain.Open {
				stuck = true
			}
		}
		if stuck {
			message := "is stuck draining" + t.drainError(n, drain)
			t.add(result.ObstacleNode, n.Name, rankNodeStuck, drain.Period, "DrainStuck", message)
		}
	}
}

// wait is a stretch in which a drain waited for one pod for one reason.
type wait struct {
	sight.Period
	pod recording.DrainPod
}

// waits follows the pods through the looks at a drain. A drain asks all its pods to
// go at once, so those of the first look have kept it waiting from its start.
func (t *finder) waits(n *timeline.Node, drain sight.Stretch[recording.Node]) []wait {
	type key struct {
		namespace, name  string
		deleted, refused bool
	}
	var waits []wait
	var current map[key]int
	for _, look := range t.Sight.Drains[n.Name] {
		if look.At.Before(drain.From) || look.At.After(drain.To) && !drain.Open {
			continue
		}
		from := sight.Earlier(look.At, drain.To)
		if current == nil {
			from = drain.From
		}
		next := map[key]int{}
		for _, pod := range look.State.Pods {
			k := key{pod.Namespace, pod.Name, !pod.Deadline.IsZero(), len(pod.Budgets) > 0}
			i, known := current[k]
			if !known {
				i, waits = len(waits), append(waits, wait{Period: drain.Period})
				waits[i].From = from
			}
			waits[i].pod, next[k] = pod, i
			delete(current, k)
		}
		for _, i := range current {
			waits[i].To, waits[i].Open = from, false
		}
		current = next
	}
	return waits
}

// findCulprit adds the pod of a wait, with its budgets, if the drain was stuck on it.
func (t *finder) findCulprit(n *timeline.Node, drain sight.Stretch[recording.Node], w *wait) bool {
	// A first list does not show how old a drain is, but one that has failed is old.
	old := drain.Began.Initial && isDegradedNode(drain.Began.State) && w.From.Equal(drain.From)
	long := old || w.Duration() >= slowDrain
	name, budgets, deadline := w.pod.Namespace+"/"+w.pod.Name, w.pod.Budgets, w.pod.Deadline
	var reason, message string
	switch {
	case !deadline.IsZero() && (long || w.To.Sub(deadline) > removalLag):
		w.From, reason, message = sight.Earlier(w.From, deadline), "Terminating", wontTerminate(w, n.Name)
	case deadline.IsZero() && len(budgets) == 0 && long && drain.Last.Cordoned: // Evictions follow the cordon.
		reason, message = "NotEvicted", "is still on node "+n.Name+", though no budget was seen to refuse it"
	case len(budgets) > 1 || len(budgets) == 1 && (budgets[0].NeverAllows() || old || w.Duration() >= budgetRecovery):
		var names []string
		for i, b := range budgets {
			names = append(names, b.Key())
			if len(budgets) > 1 {
				b.Overlaps = budgets[(i+1)%len(budgets)].Name
			}
			what := fmt.Sprintf("refuses the eviction of pod %s from node %s", name, n.Name)
			t.addBudget(&b, w.Period, what).explains = []string{string(result.ObstaclePod) + "/" + name}
		}
		reason = "EvictionRefused"
		message = "cannot be evicted from node " + n.Name + " because of budget " + strings.Join(names, " and ")
	default:
		return false
	}
	pod := t.add(result.ObstaclePod, name, rankPod, w.Period, reason, message)
	pod.node, pod.explains = n.Name, []string{string(result.ObstacleNode) + "/" + n.Name}
	return true
}

func wontTerminate(w *wait, node string) string {
	why := "its grace period ended at " + text.Clock(w.pod.Deadline)
	if w.pod.Deadline.After(w.To) {
		why = "its grace period runs for another " + text.Duration(w.pod.Deadline.Sub(w.To))
	}
	if len(w.pod.Finalizers) > 0 {
		why += ", and it has the finalizer " + text.List(w.pod.Finalizers, 3)
	}
	return fmt.Sprintf("does not terminate on node %s: %s", node, why)
}

// addBudget adds a budget that does what is said, with why, and the pod that it is short of.
func (t *finder) addBudget(b *recording.Budget, when sight.Period, what string) *badState {
	reason, why := shortReason, fmt.Sprintf("it wants %d of %d pods up, and has %d", b.Desired, b.Expected, b.Healthy)
	switch {
	case b.Overlaps != "":
		reason = "MultipleBudgets"
		why = "it shares a pod with budget " + b.Overlaps + ", and a pod with two can never be evicted"
	case b.Uncounted():
		reason, why = "CannotCountPods", saying("it cannot tell how many pods there should be", b.Failure)
	case b.NeverAllows():
		reason, why = "NeverAllowsEviction", fmt.Sprintf("it wants %d of %d pods up", b.Desired, b.Expected)
	}
	if b.Manager != "" {
		why += "; it is managed by the operator of " + b.Manager
	}
	budget := t.add(result.ObstacleBudget, b.Key(), rankBudget, when, reason, saying(what, why))
	budget.hint = b.Manager
	if b.Down.Name != "" && reason == shortReason {
		message := "is not Ready" + onNode(b.Down.Node)
		peer := t.add(result.ObstaclePod, b.Namespace+"/"+b.Down.Name, rankPod, when, b.Down.Reason, message)
		peer.node, peer.explains = b.Down.Node, []string{budget.id()}
	}
	return budget
}

// onNode ends a sentence about a pod, which need not be on any.
func onNode(node string) string { return strings.TrimSuffix(" on node "+node, " on node ") }

// drainError ends a sentence about a node with why its last drain within s failed, if that is known.
func (t *finder) drainError(n *timeline.Node, s sight.Stretch[recording.Node]) string {
	drains := n.Drains.Overlapping(s.Span)
	if !s.Last.Draining || len(drains) == 0 {
		return ""
	}
	for _, look := range slices.Backward(t.Sight.Drains[n.Name]) {
		if !look.At.Before(drains[len(drains)-1].From) && (s.Open || !look.At.After(s.To)) && look.State.Error != "" {
			return "; its MachineConfigNode says: " + look.State.Error
		}
	}
	return ""
}
