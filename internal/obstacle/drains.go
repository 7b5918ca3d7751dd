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

// stuckDrains returns the node's drains that took too long or had a culprit, with the culprits.
func (t *finder) stuckDrains(n *timeline.Node) []badState {
	var states []badState
	for _, drain := range t.nodeStretches(n, func(n *recording.Node) bool { return n.Draining }) {
		if drain.Open && t.NotReady(drain.Last) {
			continue // No pod can leave a node that is down, and that has a name of its own.
		}
		drain.From = drain.Began.Date(drain.Began.State.CordonedSince)
		culprits := t.culprits(n, drain)
		states = append(states, culprits...)
		// A drain that got past a culprit is not stuck for that.
		blocked := slices.ContainsFunc(culprits, func(s badState) bool { return s.open == drain.Open })
		if blocked || t.Sight.Seen(recording.KindNode, drain.Span) >= slowDrain {
			message := "is stuck draining" + t.drainError(n, drain)
			states = append(states, nodeState(n, drain, rankNodeStuck, "DrainStuck", message))
		}
	}
	return states
}

// wait is a stretch in which a drain waited for one pod for one reason.
type wait struct {
	sight.Span
	open bool
	pod  recording.DrainPod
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
				i = len(waits)
				waits = append(waits, wait{Span: sight.Span{From: from, To: drain.To}, open: drain.Open})
			}
			waits[i].pod, next[k] = pod, i
			delete(current, k)
		}
		for _, i := range current {
			waits[i].To, waits[i].open = from, false
		}
		current = next
	}
	return waits
}

// culprits returns the pods and the budgets that a drain was stuck on.
func (t *finder) culprits(n *timeline.Node, drain sight.Stretch[recording.Node]) []badState {
	// A first list does not show how old a drain is, but one that has failed is old.
	failed := drain.Began.Initial && isDegradedNode(drain.Began.State)
	var states []badState
	for _, w := range t.waits(n, drain) {
		pod := badState{
			Span: w.Span, open: w.open, rank: rankPod, kind: result.ObstaclePod, name: w.pod.Namespace + "/" + w.pod.Name,
			explains: []string{string(result.ObstacleNode) + "/" + n.Name}, node: n.Name,
		}
		old := failed && w.From.Equal(drain.From)
		long := old || w.Duration() >= slowDrain
		budgets, deadline := w.pod.Budgets, w.pod.Deadline
		switch {
		case !deadline.IsZero() && (long || w.To.Sub(deadline) > removalLag):
			pod.From, pod.reason, pod.message = sight.Earlier(w.From, deadline), "Terminating", wontTerminate(&w, n.Name)
		case deadline.IsZero() && len(budgets) == 0 && long && drain.Last.Cordoned: // Evictions follow the cordon.
			pod.reason, pod.message = "NotEvicted", "is still on node "+n.Name+", though no budget was seen to refuse it"
		case len(budgets) > 1 || len(budgets) == 1 && (budgets[0].NeverAllows() || old || w.Duration() >= budgetRecovery):
			var names []string
			for i, b := range budgets {
				other := ""
				if len(budgets) > 1 {
					other = budgets[(i+1)%len(budgets)].Name
				}
				reason, why := refusal(&b, other)
				names, states = append(names, b.Key()), append(states, withPeer(badState{
					Span: w.Span, open: w.open, rank: rankBudget, kind: result.ObstacleBudget, name: b.Key(), reason: reason,
					message:  fmt.Sprintf("refuses the eviction of pod %s from node %s: %s", pod.name, n.Name, why),
					explains: []string{pod.id()},
				}, &b)...)
			}
			pod.reason = "EvictionRefused"
			pod.message = "cannot be evicted from node " + n.Name + " because of budget " + strings.Join(names, " and ")
		default:
			continue
		}
		states = append(states, pod)
	}
	return states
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

// refusal says why a budget keeps a pod from being evicted. other names another that selects it too, or is "".
func refusal(b *recording.Budget, other string) (reason, why string) {
	reason, why = shortReason, fmt.Sprintf("it wants %d of %d pods up, and has %d", b.Desired, b.Expected, b.Healthy)
	switch {
	case other != "":
		reason, why = "MultipleBudgets", "it shares a pod with budget "+other+", and a pod with two can never be evicted"
	case b.Uncounted():
		reason, why = "CannotCountPods", saying("it cannot tell how many pods there should be", b.Failure)
	case b.NeverAllows():
		reason, why = "NeverAllowsEviction", fmt.Sprintf("it wants %d of %d pods up", b.Desired, b.Expected)
	}
	if b.Manager != "" {
		why += "; it is managed by the operator of " + b.Manager
	}
	return reason, why
}

// withPeer returns a budget's state, and that of the pod which it is short of.
func withPeer(budget badState, b *recording.Budget) []badState {
	budget.hint = b.Manager
	if b.Down.Name == "" || budget.reason != shortReason {
		return []badState{budget}
	}
	peer := badState{
		Span: budget.Span, open: budget.open, rank: rankPod, kind: result.ObstaclePod,
		name: b.Namespace + "/" + b.Down.Name, reason: b.Down.Reason, message: "is not Ready",
		explains: []string{budget.id()}, node: b.Down.Node,
	}
	if peer.node != "" {
		peer.message += " on node " + peer.node
	}
	return []badState{budget, peer}
}

// drainError ends a sentence about a node with why its drain last failed within s, if that is known.
func (t *finder) drainError(n *timeline.Node, s sight.Stretch[recording.Node]) string {
	for _, look := range slices.Backward(t.Sight.Drains[n.Name]) {
		if s.Last.Draining && !look.At.Before(s.From) && (s.Open || !look.At.After(s.To)) && look.State.Error != "" {
			return "; its MachineConfigNode says: " + look.State.Error
		}
	}
	return ""
}
