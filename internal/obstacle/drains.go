package obstacle

import (
	"fmt"
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"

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
)

// stuckDrains returns the node's drains that took too long or had a culprit, with the culprits.
func (t *finder) stuckDrains(n *timeline.Node) []badState {
	var states []badState
	for _, drain := range t.nodeStretches(n, func(n *recording.Node) bool { return n.Draining }) {
		drain.From = drain.Began.Date(drain.Began.State.CordonedSince)
		culprits := t.culprits(n, drain)
		states = append(states, culprits...)
		// A drain that got past a culprit is not stuck for that.
		blocked := slices.ContainsFunc(culprits, func(s badState) bool { return s.open == drain.Open })
		if blocked || t.Sight.Seen(recording.KindNode, drain.Span) >= slowDrain {
			states = append(states, nodeState(n, drain, rankNodeStuck, "DrainStuck", "is stuck draining"))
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
		namespace, name string
		deleted         bool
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
			k := key{pod.Namespace, pod.Name, !pod.Deadline.IsZero()}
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
		pod := w.pod.Namespace + "/" + w.pod.Name
		add := func(r rank, kind result.ObstacleKind, name, reason, message string) {
			states = append(states, badState{
				Span: w.Span, open: w.open, rank: r, kind: kind, name: name, reason: reason, message: message,
			})
		}
		old := failed && w.From.Equal(drain.From)
		if deadline := w.pod.Deadline; !deadline.IsZero() {
			if old || w.To.Sub(deadline) > removalLag || w.Duration() >= slowDrain {
				w.From = sight.Earlier(w.From, deadline)
				add(rankPod, result.ObstaclePod, pod, "Terminating", wontTerminate(&w, n.Name))
			}
			continue
		}
		budgets := w.pod.Budgets
		mayRecover := len(budgets) == 1 && !budgets[0].NeverAllows() && !old && w.Duration() < budgetRecovery
		if len(budgets) == 0 || mayRecover {
			continue
		}
		var names []string
		for _, b := range budgets {
			names = append(names, b.Namespace+"/"+b.Name)
			reason, why := refusal(&b, len(budgets))
			add(rankBudget, result.ObstacleBudget, b.Namespace+"/"+b.Name, reason,
				fmt.Sprintf("refuses the eviction of pod %s from node %s: %s", pod, n.Name, why))
		}
		add(rankPod, result.ObstaclePod, pod, "EvictionRefused",
			fmt.Sprintf("cannot be evicted from node %s because of budget %s", n.Name, strings.Join(names, " and ")))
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

// refusal says why a budget, one of so many that select a pod, keeps it from being evicted.
func refusal(b *recording.Budget, selecting int) (reason, why string) {
	switch {
	case selecting > 1:
		return "MultipleBudgets", "a pod with more than one budget can never be evicted"
	case b.NeverAllows():
		return "NeverAllowsEviction", fmt.Sprintf("it wants %d of %d pods up", b.Desired, b.Expected)
	}
	return "InsufficientPods", fmt.Sprintf("it wants %d of %d pods up, and has %d", b.Desired, b.Expected, b.Healthy)
}

// strictBudgets returns those that will stop a drain when it comes. During an upgrade
// they are left out, since the drain may be past or may never come. A single node is not drained.
func (t *finder) strictBudgets() []badState {
	if t.UnderWay() != nil || t.Cluster.Topology == string(configv1.SingleReplicaTopologyMode) {
		return nil
	}
	var states []badState
	for _, b := range t.Sight.Budgets {
		if !b.NeverAllows() {
			continue
		}
		reason, why := refusal(&b, 1)
		states = append(states, badState{
			Span: sight.Span{From: t.To, To: t.To}, open: true, nextOnly: true, rank: rankBudget, kind: result.ObstacleBudget,
			name: b.Namespace + "/" + b.Name, reason: reason, message: "can never allow an eviction: " + why,
		})
	}
	return states
}
