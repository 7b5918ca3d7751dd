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

func (t *finder) findInPools() {
	seen := t.lastSeen(recording.KindPool)
	for _, p := range t.Pools {
		add := func(when sight.Period, r rank, reason, message string) {
			t.add(result.ObstaclePool, p.Name, r, when, reason, message).apart = reason == pausedReason
		}
		isDegraded := func(p *recording.Pool) bool { return degradation(p).Status == recording.True }
		for _, s := range p.Stretches(seen, isDegraded, nil) {
			c := degradation(s.Last)
			hasDegradedNode := func(n *timeline.Node) bool { return n.Pool == p.Name && n.During(s.Span).Ever(isDegradedNode) }
			// The message only strings together those of its nodes, which are named themselves.
			if c == s.Last.NodeDegraded && c.Reason != "" && slices.ContainsFunc(t.Nodes, hasDegradedNode) {
				c.Message = c.Reason
			}
			add(s.Since(degradation).Period, rankPoolStopped, degradedReason, saying("is Degraded"+counts(s.Last), c.Message))
		}
		isPaused := func(p *recording.Pool) bool { return p.Paused && sight.HasWork(p) }
		for _, s := range p.Stretches(seen, isPaused, nil) {
			add(s.Since(timeline.Updated).Period, rankPoolStopped, pausedReason, "is paused"+counts(s.Last))
		}
		// The upgrade under way may have yet to give it its work.
		if u, last := t.UnderWay(), p.Last(); u != nil && u.Completed.IsZero() && sight.Machines(last) > 0 &&
			last.Paused && !sight.HasWork(last) {
			left := text.Count(sight.Machines(last), "machine")
			add(t.since(u.Opened), rankPoolStopped, pausedReason, "is paused, so its "+left+" will not be updated")
		}
		for _, s := range p.Stretches(seen, notUpdated, nil) {
			if s.Began.Initial || s.Duration() >= sight.PoolLag {
				add(s.Since(timeline.Updated).Period, rankPoolSlow, notUpdatedReason, "is not Updated"+counts(s.Last))
			}
		}
		sameCount := func(a, b *recording.Pool) bool { return b.UpdatedMachines == a.UpdatedMachines }
		for _, s := range p.Stretches(seen, sight.HoldsUp, sameCount) {
			if s.Began.Initial {
				s.From = t.lastProgress(p, s)
			}
			if t.Sight.Seen(recording.KindPool, s.Span) >= slowUpdate {
				add(s.Period, rankPoolSlow, "NoProgress", "makes no progress"+counts(s.Last))
			}
		}
	}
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

func isDegradedNode(n *recording.Node) bool {
	return n.ConfigState == "Degraded" || n.ConfigState == "Unreconcilable"
}

func (t *finder) nodeStretches(n *timeline.Node, holds func(*recording.Node) bool) []sight.Stretch[recording.Node] {
	sameUpdate := func(a, b *recording.Node) bool { return a.UID == b.UID && a.CurrentConfig == b.CurrentConfig }
	return n.Stretches(t.lastSeen(recording.KindNode), holds, sameUpdate)
}

func (t *finder) findInNodes() {
	idle := map[string]sight.Spans{}
	for _, p := range t.Pools {
		idle[p.Name] = t.idleTime(p)
	}
	for _, n := range t.Nodes {
		for _, s := range t.nodeStretches(n, isDegradedNode) {
			what := "is " + s.Last.ConfigState
			if t.NotReady(s.Last) {
				what += " and not Ready"
			}
			message := saying(what, s.Last.ConfigReason) + t.drainError(n, s)
			t.add(result.ObstacleNode, n.Name, rankNodeDegraded, s.Period, s.Last.ConfigState, message)
		}
		for _, s := range t.nodeStretches(n, sight.IsUpdating) {
			if t.Sight.Seen(recording.KindNode, s.Span) >= slowUpdate {
				t.add(result.ObstacleNode, n.Name, rankNodeIdle, s.Period, "UpdateStalled", "does not finish its update")
			}
		}
		t.findStuckDrains(n)
		t.findNotReady(n)
		t.findSidelined(n, idle)
	}
}

// findNotReady gives a worker time to join, and any node time to reboot. Otherwise it should be Ready.
func (t *finder) findNotReady(n *timeline.Node) {
	ready := func(n *recording.Node) recording.Condition { return n.Ready }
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
		case rebooting:
			t.add(result.ObstacleNode, n.Name, rankNodeStuck, s.Period, "RebootStuck", "is not back from its reboot")
		default:
			t.add(result.ObstacleNode, n.Name, rankNodeStuck, s.Period, "NotReady", saying("is not Ready", s.Last.Ready.Reason))
		}
	}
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

// findSidelined adds the stretches in which a node that somebody else cordoned, or that was
// under pressure, kept its pool from going on. machine-config updates no such node, so with
// no upgrade under way it is in the way of the next, whatever maxUnavailable is.
func (t *finder) findSidelined(n *timeline.Node, idle map[string]sight.Spans) {
	for _, s := range t.nodeStretches(n, func(n *recording.Node) bool { return t.isUnavailable(n) && !t.NotReady(n) }) {
		name, reason, what := s.Last.Pool(), "Cordoned", "is cordoned"
		if c := pressure(s.Last); c.Status != "" {
			reason, what = c.Type, "has "+c.Type
			s = s.Since(func(n *recording.Node) recording.Condition { return pressure(n).Condition })
		}
		add := func(when sight.Period, nextOnly bool) {
			at, unavailable := sight.Later(when.From, when.To.Add(-1)), 0
			for _, other := range t.Nodes {
				if state := other.At(at); state != nil && state.Pool() == name && t.isUnavailable(state) {
					unavailable++
				}
			}
			message := fmt.Sprintf("%s, so pool %s cannot finish an update", what, name)
			switch pool := t.Sight.Pools[name].At(at); {
			case pool == nil:
				return
			case unavailable >= pool.AtOnce():
				message = fmt.Sprintf("%s, which uses up pool %s's maxUnavailable of %d", what, name, pool.AtOnce())
			case !nextOnly && (pool.Machines == nil || *pool.Machines-pool.UpdatedMachines > unavailable):
				return // Others are left to update.
			}
			t.add(result.ObstacleNode, n.Name, rankNodeIdle, when, reason, message).nextOnly = nextOnly
		}
		open := s.Open && isUnfinished(t.Sight.Pools[name].Last())
		atEnd := idle[name].Overlapping(sight.At(t.lastSeen(recording.KindPool)))
		for _, part := range sight.Union(s.Span).And(idle[name]) {
			// A pool's counts lag, so it seems to have work for a moment after its last node.
			if part.Duration() >= sight.PoolLag || !t.Sight.Shows(sight.Changes) {
				add(sight.Period{Span: part, Open: open && atEnd.Overlaps(part)}, false)
			}
		}
		if s.Open && t.UnderWay() == nil {
			add(s.Period, true)
		}
	}
}

func isUnfinished(p *recording.Pool) bool { return sight.HoldsUp(p) || notUpdated(p) }

// idleTime returns the time in which a pool had work and none of its nodes was being updated.
func (t *finder) idleTime(p *timeline.Pool) sight.Spans {
	var work, updates []sight.Span
	for _, s := range p.Stretches(t.lastSeen(recording.KindPool), isUnfinished, nil) {
		work = append(work, s.Span)
	}
	for _, n := range t.Nodes {
		for _, update := range n.Updates {
			if update.Pool == p.Name {
				updates = append(updates, update.Span)
			}
		}
	}
	return sight.Union(work...).Minus(sight.Union(updates...))
}
