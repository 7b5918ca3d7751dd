package obstacle

import (
	"cmp"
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

// How long the ordinary steps of an update may take before they are obstacles.
const (
	slowDrain  = 10 * time.Minute
	slowReboot = 20 * time.Minute
	// slowUpdate is for a node's whole update, and for a pool to finish one more node.
	slowUpdate = 30 * time.Minute
)

const (
	pausedReason     = "Paused"
	degradedReason   = "Degraded"
	notUpdatedReason = "NotUpdated"
)

// isRequired reports whether machine-config finishes only once the pool says Updated=True.
// The first recordings lack the label.
func isRequired(p *recording.Pool) bool {
	return p != nil && (p.Required || p.Name == "master" || p.Name == "arbiter")
}

// notUpdated reports whether a required pool holds machine-config up though its counts are full.
func notUpdated(p *recording.Pool) bool {
	return isRequired(p) && sight.Machines(p) > 0 && !sight.HasWork(p) && p.Updated.Status != recording.True
}

// degradation returns the condition that says why a pool is Degraded, or one that is not True.
func degradation(p *recording.Pool) recording.Condition {
	for _, c := range []recording.Condition{p.RenderDegraded, p.BuildDegraded, p.NodeDegraded} {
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
	updated := fmt.Sprintf(", with %d of %d machines updated", p.UpdatedMachines, *p.Machines)
	// In image mode, only this message tells that it is waiting for a build.
	if p.Updating.Status == recording.True && strings.Contains(strings.ToLower(p.Updating.Message), "build") {
		return updated + " (" + p.Updating.Message + ")"
	}
	return updated
}

func (t *finder) poolStates() []badState {
	var states []badState
	seen := t.lastSeen(recording.KindPool)
	for _, p := range t.Pools {
		add := func(s sight.Stretch[recording.Pool], r rank, reason, message string) {
			states = append(states, badState{
				Span: s.Span, open: s.Open, apart: reason == pausedReason, rank: r,
				kind: result.ObstaclePool, name: p.Name, reason: reason, message: message,
			})
		}
		isDegraded := func(p *recording.Pool) bool { return degradation(p).Status == recording.True }
		for _, s := range p.Stretches(seen, isDegraded, nil) {
			c := degradation(s.Last)
			// The message only strings together those of its nodes, which may be named themselves.
			if c == s.Last.NodeDegraded && c.Reason != "" && t.hasDegradedNode(p, s.Span) {
				c.Message = c.Reason
			}
			add(s.Since(degradation), rankPoolStopped, degradedReason, saying("is Degraded"+counts(s.Last), c.Message))
		}
		isPaused := func(p *recording.Pool) bool { return p.Paused && sight.HasWork(p) }
		for _, s := range p.Stretches(seen, isPaused, nil) {
			add(s.Since(timeline.Updated), rankPoolStopped, pausedReason, "is paused"+counts(s.Last))
		}
		if t.pausedAhead(p) {
			during := sight.Stretch[recording.Pool]{Span: sight.Span{From: t.LastUpgrade().Opened, To: t.To}, Open: true}
			left := text.Count(sight.Machines(p.Last()), "machine")
			add(during, rankPoolStopped, pausedReason, "is paused, so its "+left+" will not be updated")
		}
		for _, s := range p.Stretches(seen, notUpdated, nil) {
			if s.Began.Initial || s.Duration() >= sight.PoolLag {
				add(s.Since(timeline.Updated), rankPoolSlow, notUpdatedReason, "is not Updated"+counts(s.Last))
			}
		}
		sameCount := func(a, b *recording.Pool) bool { return b.UpdatedMachines == a.UpdatedMachines }
		for _, s := range p.Stretches(seen, sight.HoldsUp, sameCount) {
			if s.Began.Initial {
				s.From = t.lastProgress(p, s)
			}
			if t.Sight.Seen(recording.KindPool, s.Span) >= slowUpdate {
				add(s, rankPoolSlow, "NoProgress", "makes no progress"+counts(s.Last))
			}
		}
	}
	return states
}

// lastProgress dates the counts that a pool was first seen with: by the start of its work,
// or by the last of its nodes to come back from a reboot.
func (t *finder) lastProgress(p *timeline.Pool, s sight.Stretch[recording.Pool]) time.Time {
	first, since, nodes := s.Began.State, s.Since(timeline.Updating).From, 0
	for _, n := range t.Nodes {
		state := n.At(s.From)
		if first.UpdatedMachines > 0 && state != nil && state.Pool() == p.Name {
			nodes++
			if !sight.IsUpdating(state) {
				since = sight.Later(since, s.Began.Date(state.Ready.Since))
			}
		}
	}
	if first.Machines == nil || first.UpdatedMachines > 0 && nodes < *first.Machines {
		return s.From
	}
	return since
}

// hasDegradedNode reports whether a node of the pool was itself seen to be Degraded at some time in s.
func (t *finder) hasDegradedNode(p *timeline.Pool, s sight.Span) bool {
	during := func(degraded sight.Stretch[recording.Node]) bool { return degraded.Overlaps(s) }
	return slices.ContainsFunc(t.Nodes, func(n *timeline.Node) bool {
		return n.Pool == p.Name && slices.ContainsFunc(t.nodeStretches(n, isDegradedNode), during)
	})
}

// pausedAhead reports whether a pool is paused that the upgrade under way has yet to give its work.
func (t *finder) pausedAhead(p *timeline.Pool) bool {
	u, state := t.UnderWay(), p.Last()
	return u != nil && u.Completed.IsZero() && sight.Machines(state) > 0 && state.Paused && !sight.HasWork(state)
}

func isDegradedNode(n *recording.Node) bool {
	return n.ConfigState == "Degraded" || n.ConfigState == "Unreconcilable"
}

func nodeState(n *timeline.Node, s sight.Stretch[recording.Node], r rank, reason, message string) badState {
	return badState{
		Span: s.Span, open: s.Open, rank: r, kind: result.ObstacleNode, name: n.Name, reason: reason, message: message,
	}
}

func (t *finder) nodeStretches(n *timeline.Node, holds func(*recording.Node) bool) []sight.Stretch[recording.Node] {
	sameUpdate := func(a, b *recording.Node) bool { return a.UID == b.UID && a.CurrentConfig == b.CurrentConfig }
	return n.Stretches(t.lastSeen(recording.KindNode), holds, sameUpdate)
}

func (t *finder) nodeStates() []badState {
	var states []badState
	for _, n := range t.Nodes {
		for _, s := range t.nodeStretches(n, isDegradedNode) {
			what := "is " + s.Last.ConfigState
			if t.NotReady(s.Last) {
				what += " and not Ready"
			}
			message := saying(what, s.Last.ConfigReason) + t.drainError(n, s)
			states = append(states, nodeState(n, s, rankNodeDegraded, s.Last.ConfigState, message))
		}
		for _, s := range t.nodeStretches(n, sight.IsUpdating) {
			if t.Sight.Seen(recording.KindNode, s.Span) >= slowUpdate {
				states = append(states, nodeState(n, s, rankNodeIdle, "UpdateStalled", "does not finish its update"))
			}
		}
		states = append(states, slices.Concat(t.stuckDrains(n), t.notReady(n), t.sidelined(n))...)
	}
	return states
}

// notReady gives a worker time to join, and any node time to reboot. Otherwise it should be Ready.
func (t *finder) notReady(n *timeline.Node) []badState {
	ready := func(n *recording.Node) recording.Condition { return n.Ready }
	var states []badState
	for _, s := range t.nodeStretches(n, t.NotReady) {
		s = s.Since(ready)
		first := s.Began.State
		away := t.Sight.Seen(recording.KindNode, s.Span)
		joining := slices.ContainsFunc(n.Outages, func(o timeline.NodeOutage) bool { return o.Joining && o.Contains(s.From) })
		if n.History[0].Initial && (s.Began.Initial || !joining) {
			// Its own timestamps decide, since the input may not show its creation.
			joining = !first.Created.IsZero() && cmp.Or(first.Ready.Since, s.From).Sub(first.Created) < sight.PoolLag
		}
		rebooting := sight.IsUpdating(first) && first.Cordoned && !first.Draining
		if first.DesiredConfig == "" || !t.Sight.Shows(sight.WholeStatus) { // A log shows no cordon.
			rebooting = sight.IsUpdating(first) || t.inRebootPhase(s.From)
		}
		if n.ControlPlane && t.Sight.Shows(sight.WholeStatus) { // In a log, any node may seem new.
			joining = false
		}
		// A log lacks the start of an update that began before it.
		mayReboot := rebooting || !t.Sight.Shows(sight.WholeStatus) && s.From.Sub(t.From) < slowUpdate
		switch {
		case joining && away < t.JoinMax, mayReboot && away < slowReboot:
			continue
		case rebooting:
			states = append(states, nodeState(n, s, rankNodeStuck, "RebootStuck", "is not back from its reboot"))
		default:
			states = append(states, nodeState(n, s, rankNodeStuck, "NotReady", saying("is not Ready", s.Last.Ready.Reason)))
		}
	}
	return states
}

func (t *finder) inRebootPhase(at time.Time) bool {
	return slices.ContainsFunc(t.Upgrades, func(u *timeline.Upgrade) bool { return u.Reboots.Overlaps(sight.At(at)) })
}

// pressure returns the condition besides Ready for which machine-config passes a node
// over, or the zero one.
func pressure(n *recording.Node) recording.TypedCondition {
	if n.DiskPressure.Status != "" {
		return recording.TypedCondition{Type: "DiskPressure", Condition: n.DiskPressure}
	}
	return recording.TypedCondition{Type: "NetworkUnavailable", Condition: n.NetworkUnavailable}
}

// isUnavailable is machine-config's test of a node that it is not updating.
func (t *finder) isUnavailable(n *recording.Node) bool {
	return !sight.IsUpdating(n) && (n.Cordoned || t.NotReady(n) || pressure(n).Status != "")
}

// sidelined returns the stretches in which a node that somebody else cordoned, or that was
// under pressure, kept its pool from going on. machine-config updates no such node, so with
// no upgrade under way it is in the way of the next, whatever maxUnavailable is.
func (t *finder) sidelined(n *timeline.Node) []badState {
	var states []badState
	for _, s := range t.nodeStretches(n, func(n *recording.Node) bool { return t.isUnavailable(n) && !t.NotReady(n) }) {
		i := slices.IndexFunc(t.Pools, func(p *timeline.Pool) bool { return p.Name == s.Last.Pool() })
		if i < 0 {
			continue
		}
		p, reason, what := t.Pools[i], "Cordoned", "is cordoned"
		if c := pressure(s.Last); c.Status != "" {
			reason, what = c.Type, "has "+c.Type
			s = s.Since(func(n *recording.Node) recording.Condition { return pressure(n).Condition })
		}
		add := func(during sight.Stretch[recording.Node], nextOnly bool) {
			at := sight.Later(during.From, during.To.Add(-1))
			pool := p.At(at)
			if pool == nil {
				return
			}
			unavailable, limit := t.idleUnavailable(p, at), pool.AtOnce()
			noOthersLeft := pool.Machines != nil && *pool.Machines-pool.UpdatedMachines <= unavailable
			var message string
			switch {
			case unavailable >= limit:
				message = fmt.Sprintf("%s, which uses up pool %s's maxUnavailable of %d", what, p.Name, limit)
			case nextOnly || noOthersLeft:
				message = fmt.Sprintf("%s, so pool %s cannot finish an update", what, p.Name)
			default:
				return
			}
			state := nodeState(n, during, rankNodeIdle, reason, message)
			state.nextOnly = nextOnly
			states = append(states, state)
		}
		for _, idle := range t.idleDuring(p, s) {
			add(idle, false)
		}
		if s.Open && t.UnderWay() == nil {
			add(s, true)
		}
	}
	return states
}

// idleDuring returns the parts of s in which the pool had work and no node was being updated.
func (t *finder) idleDuring(p *timeline.Pool, s sight.Stretch[recording.Node]) []sight.Stretch[recording.Node] {
	var parts []sight.Stretch[recording.Node]
	unfinished := func(p *recording.Pool) bool { return sight.HoldsUp(p) || notUpdated(p) }
	for _, work := range p.Stretches(t.lastSeen(recording.KindPool), unfinished, nil) {
		if !work.Overlaps(s.Span) {
			continue
		}
		both := work.Intersect(s.Span)
		for _, idle := range (sight.Spans{both}).Minus(t.updatesIn(p)) {
			// A pool's counts lag, so it seems to have work for a moment after its last node.
			if idle.Duration() >= sight.PoolLag || !t.Sight.Shows(sight.Changes) {
				open := s.Open && work.Open && idle.To.Equal(both.To)
				parts = append(parts, sight.Stretch[recording.Node]{Span: idle, Open: open})
			}
		}
	}
	return parts
}

// updatesIn returns the stretches in which some node of the pool was being updated.
func (t *finder) updatesIn(p *timeline.Pool) sight.Spans {
	var spans []sight.Span
	for _, n := range t.Nodes {
		for _, update := range n.Updates {
			if update.Pool == p.Name {
				spans = append(spans, update.Span)
			}
		}
	}
	return sight.Union(spans...)
}

// idleUnavailable counts the pool's nodes that were unavailable, and not for an update.
func (t *finder) idleUnavailable(p *timeline.Pool, at time.Time) int {
	count := 0
	for _, n := range t.Nodes {
		if state := n.At(at); state != nil && state.Pool() == p.Name && t.isUnavailable(state) {
			count++
		}
	}
	return count
}
