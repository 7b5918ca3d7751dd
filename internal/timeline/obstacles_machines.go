package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// How long the ordinary steps of an update may take before they are obstacles.
const (
	slowDrain  = 10 * time.Minute
	slowReboot = 20 * time.Minute
	// slowUpdate is for a node's whole update, and for a pool to finish one more node.
	slowUpdate = 30 * time.Minute
)

const pausedReason = "Paused"

func updated(p *recording.Pool) recording.Condition { return p.Updated }

// updating is the pool's Updating condition while that is True, which it is not while it is paused.
func updating(p *recording.Pool) recording.Condition {
	if p.Updating.Status != recording.True {
		return recording.Condition{}
	}
	return p.Updating
}

// degradation returns the condition that says why a pool is Degraded, or one that is not True.
func degradation(p *recording.Pool) recording.Condition {
	for _, c := range []recording.Condition{p.RenderDegraded, p.NodeDegraded} {
		if c.Status == recording.True {
			return c
		}
	}
	return p.Degraded
}

// counts ends a sentence about a pool.
func counts(p *recording.Pool) string {
	if p.Machines == nil {
		return ""
	}
	return fmt.Sprintf(", with %d of %d machines updated", p.UpdatedMachines, *p.Machines)
}

func (t *Timeline) poolStates() []badState {
	var states []badState
	seen := t.lastSeen(recording.KindPool)
	for _, p := range t.Pools {
		add := func(s stretch[recording.Pool], r rank, reason, message string) {
			states = append(states, badState{
				Span: s.Span, open: s.open, apart: reason == pausedReason, rank: r,
				kind: result.ObstaclePool, name: p.Name, reason: reason, message: message,
			})
		}
		isDegraded := func(p *recording.Pool) bool { return degradation(p).Status == recording.True }
		for _, s := range stretchesWhere(p.history, seen, isDegraded, nil) {
			c := degradation(s.last)
			// The message only strings together those of its nodes, which may be named themselves.
			if c == s.last.NodeDegraded && c.Reason != "" && t.hasDegradedNode(p, s.Span) {
				c.Message = c.Reason
			}
			add(s.since(degradation), rankPoolStopped, "Degraded", saying("is Degraded"+counts(s.last), c.Message))
		}
		isPaused := func(p *recording.Pool) bool { return p.Paused && hasWork(p) }
		for _, s := range stretchesWhere(p.history, seen, isPaused, nil) {
			add(s.since(updated), rankPoolStopped, pausedReason, "is paused"+counts(s.last))
		}
		if t.pausedAhead(p) {
			during := stretch[recording.Pool]{Span: Span{t.LastUpgrade().Opened, t.To}, open: true}
			left := text.Count(machines(p.history.last()), "machine")
			add(during, rankPoolStopped, pausedReason, "is paused, so its "+left+" will not be updated")
		}
		sameCount := func(a, b *recording.Pool) bool { return b.UpdatedMachines == a.UpdatedMachines }
		for _, s := range stretchesWhere(p.history, seen, holdsUp, sameCount) {
			if first := s.began.state; s.began.initial && first.Machines != nil && first.UpdatedMachines == 0 {
				s = s.since(updating)
			}
			if t.surely(s.Span, recording.KindPool) >= slowUpdate {
				add(s, rankPoolSlow, "NoProgress", "makes no progress"+counts(s.last))
			}
		}
	}
	return states
}

// hasDegradedNode reports whether a node of the pool was itself seen to be Degraded at some time in s.
func (t *Timeline) hasDegradedNode(p *Pool, s Span) bool {
	during := func(degraded stretch[recording.Node]) bool { return degraded.Overlaps(s) }
	return slices.ContainsFunc(t.Nodes, func(n *Node) bool {
		return n.Pool == p.Name && slices.ContainsFunc(t.nodeStretches(n, isDegradedNode), during)
	})
}

// pausedAhead reports whether a pool is paused that the upgrade under way has yet to give its work.
func (t *Timeline) pausedAhead(p *Pool) bool {
	u, state := t.underWay(), p.history.last()
	return u != nil && u.Completed.IsZero() && machines(state) > 0 && state.Paused && !hasWork(state)
}

// surely returns how much of s is not lost history of the kind.
func (t *Timeline) surely(s Span, kind recording.Kind) time.Duration {
	var total time.Duration
	for _, seen := range t.sight[kind].blurredIndex.Outside(s) {
		total += seen.Duration()
	}
	return total
}

func isUpdating(n *recording.Node) bool {
	return n.CurrentConfig != n.DesiredConfig || n.ConfigState == "Working"
}

func isDegradedNode(n *recording.Node) bool {
	return n.ConfigState == "Degraded" || n.ConfigState == "Unreconcilable"
}

func (n *Node) state(s stretch[recording.Node], r rank, reason, message string) badState {
	return badState{
		Span: s.Span, open: s.open, rank: r, kind: result.ObstacleNode, name: n.Name, reason: reason, message: message,
	}
}

func (t *Timeline) nodeStretches(n *Node, holds func(*recording.Node) bool) []stretch[recording.Node] {
	sameUpdate := func(a, b *recording.Node) bool { return a.UID == b.UID && a.CurrentConfig == b.CurrentConfig }
	return stretchesWhere(n.history, t.lastSeen(recording.KindNode), holds, sameUpdate)
}

func (t *Timeline) nodeStates() []badState {
	var states []badState
	for _, n := range t.Nodes {
		for _, s := range t.nodeStretches(n, isDegradedNode) {
			message := saying("is "+s.last.ConfigState, s.last.ConfigReason)
			states = append(states, n.state(s, rankNodeDegraded, s.last.ConfigState, message))
		}
		for _, s := range t.nodeStretches(n, isUpdating) {
			if t.surely(s.Span, recording.KindNode) >= slowUpdate {
				states = append(states, n.state(s, rankNodeIdle, "UpdateStalled", "does not finish its update"))
			}
		}
		states = append(states, slices.Concat(t.stuckDrains(n), t.notReady(n), t.cordons(n))...)
	}
	return states
}

// notReady gives a node time to join and time to reboot. Otherwise it should be Ready.
func (t *Timeline) notReady(n *Node) []badState {
	ready := func(n *recording.Node) recording.Condition { return n.Ready }
	var states []badState
	for _, s := range t.nodeStretches(n, func(n *recording.Node) bool { return n.Ready.Status != recording.True }) {
		s = s.since(ready)
		first := s.began.state
		away := t.surely(s.Span, recording.KindNode)
		joining := slices.ContainsFunc(n.Outages, func(o NodeOutage) bool { return o.Joining && o.Contains(s.From) })
		if s.began.initial {
			joining = !first.Created.IsZero() && s.From.Sub(first.Created) < poolLag
		}
		rebooting := isUpdating(first) && first.Cordoned && !first.Draining
		if first.DesiredConfig == "" { // A log does not show a node's configuration.
			rebooting = rebooting || t.inRebootPhase(s.From)
		}
		switch {
		case joining && away < t.opts.JoinMax, rebooting && away < slowReboot:
			continue
		case rebooting:
			states = append(states, n.state(s, rankNodeStuck, "RebootStuck", "is not back from its reboot"))
		default:
			states = append(states, n.state(s, rankNodeStuck, "NotReady", saying("is not Ready", s.last.Ready.Reason)))
		}
	}
	return states
}

func (t *Timeline) inRebootPhase(at time.Time) bool {
	return slices.ContainsFunc(t.Upgrades, func(u *Upgrade) bool { return AnyContains(u.Reboots, at) })
}

// cordons returns the stretches in which a node that somebody else cordoned kept its
// pool from going on. machine-config updates no such node, so with no upgrade under way
// it is in the way of the next, whatever maxUnavailable is.
func (t *Timeline) cordons(n *Node) []badState {
	var states []badState
	for _, s := range t.nodeStretches(n, func(n *recording.Node) bool { return n.Cordoned && !isUpdating(n) }) {
		i := slices.IndexFunc(t.Pools, func(p *Pool) bool { return p.Name == s.last.Pool() })
		if i < 0 {
			continue
		}
		p := t.Pools[i]
		add := func(during stretch[recording.Node], nextOnly bool) {
			at := later(during.From, during.To.Add(-1))
			pool := p.history.at(at)
			if pool == nil {
				return
			}
			unavailable, limit := t.idleUnavailable(p, at), maxUnavailable(pool)
			noOthersLeft := pool.Machines != nil && *pool.Machines-pool.UpdatedMachines <= unavailable
			var message string
			switch {
			case unavailable >= limit:
				message = fmt.Sprintf("is cordoned, which uses up pool %s's maxUnavailable of %d", p.Name, limit)
			case nextOnly || noOthersLeft:
				message = fmt.Sprintf("is cordoned, so pool %s cannot finish an update", p.Name)
			default:
				return
			}
			state := n.state(during, rankNodeIdle, "Cordoned", message)
			state.nextOnly = nextOnly
			states = append(states, state)
		}
		for _, idle := range t.idleDuring(p, s) {
			add(idle, false)
		}
		if s.open && t.underWay() == nil {
			add(s, true)
		}
	}
	return states
}

// idleDuring returns the parts of s in which the pool had work and no node was being updated.
func (t *Timeline) idleDuring(p *Pool, s stretch[recording.Node]) []stretch[recording.Node] {
	var parts []stretch[recording.Node]
	for _, work := range stretchesWhere(p.history, t.lastSeen(recording.KindPool), holdsUp, nil) {
		if !work.Overlaps(s.Span) {
			continue
		}
		both := work.Intersect(s.Span)
		for _, idle := range both.Minus(t.updatesIn(p)) {
			// A pool's counts lag, so it seems to have work for a moment after its last node.
			if idle.Duration() >= poolLag || t.Fidelity == recording.Snapshot {
				open := s.open && work.open && idle.To.Equal(both.To)
				parts = append(parts, stretch[recording.Node]{Span: idle, open: open})
			}
		}
	}
	return parts
}

// updatesIn returns the stretches in which some node of the pool was being updated.
func (t *Timeline) updatesIn(p *Pool) []Span {
	var spans []Span
	for _, n := range t.Nodes {
		for _, update := range n.Updates {
			if update.Pool == p.Name {
				spans = append(spans, update.Span)
			}
		}
	}
	return union(spans)
}

// idleUnavailable counts the pool's nodes that were cordoned or not Ready, and not for an update.
func (t *Timeline) idleUnavailable(p *Pool, at time.Time) int {
	count := 0
	for _, n := range t.Nodes {
		state := n.history.at(at)
		idle := state != nil && state.Pool() == p.Name && !isUpdating(state)
		if idle && (state.Cordoned || state.Ready.Status != recording.True) {
			count++
		}
	}
	return count
}

// maxUnavailable is how many nodes the pool updates at once. machine-config rounds a
// percentage down, but never below one.
func maxUnavailable(p *recording.Pool) int {
	limit := intstr.Parse(cmp.Or(p.MaxUnavailable, "1"))
	count, err := intstr.GetScaledValueFromIntOrPercent(&limit, machines(p), false)
	if err != nil {
		return 1
	}
	return max(count, 1)
}
