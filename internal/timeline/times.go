package timeline

import (
	"cmp"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// NodeTimes returns every update of a node, in the order in which they began. Of
// one that was partly out of sight, the total is the part that was seen.
func (t *Timeline) NodeTimes() []result.NodeUpdate {
	if t.Fidelity == recording.Snapshot {
		return nil
	}
	var times []result.NodeUpdate
	for _, n := range t.Nodes {
		for _, update := range n.Updates {
			times = append(times, t.nodeTimes(n, update))
		}
	}
	slices.SortStableFunc(times, func(a, b result.NodeUpdate) int { return a.From.Compare(b.From) })
	return times
}

func (t *Timeline) nodeTimes(n *Node, update NodeUpdate) result.NodeUpdate {
	first := &n.history[0]
	times := result.NodeUpdate{
		Name: n.Name, Pool: update.Pool, From: update.From, To: update.To, Open: update.Open,
		TotalSeconds: t.surely(update.Span, recording.KindNode).Seconds(),
		Partial: first.initial && !update.From.After(first.at) ||
			t.sight[recording.KindNode].blurredIndex.Overlaps(update.Span),
	}
	drain := t.drainIn(n, update.Span)
	times.DrainFrom, times.DrainSeconds = drain.From, drain.Duration().Seconds()
	for _, outage := range n.Outages {
		if outage.Joining || !outage.Overlaps(update.Span) {
			continue
		}
		down := outage.Intersect(update.Span)
		// A quick reboot is over before anyone finds the node not Ready.
		if down.Duration() == 0 && outage.Rebooted {
			down.From = earlier(cmp.Or(drain.To, down.From), down.From)
		}
		times.DownFrom = cmp.Or(times.DownFrom, down.From)
		times.DownSeconds += down.Duration().Seconds()
	}
	return times
}

// drainIn returns the first drain of an update, or the zero Span.
func (t *Timeline) drainIn(n *Node, update Span) Span {
	requested := n.history.spansWhere(t.To, func(n *recording.Node) bool { return n.Draining })
	for _, drain := range slices.Concat(requested, n.Drains) {
		if drain.Overlaps(update) && drain.To.After(update.From) {
			return drain.Intersect(update)
		}
	}
	return Span{}
}

// ControlPlaneWork runs from an upgrade's opening until it was Completed, or else for as
// long as it is known not to have been.
func (t *Timeline) ControlPlaneWork(u *Upgrade) Span {
	end := cmp.Or(u.Completed, t.sight[recording.KindClusterVersion].seenUntil(u.end))
	return Span{u.Opened, later(u.Opened, end)}
}

// PoolWork is a stretch in which a pool kept an upgrade from being finished.
type PoolWork struct {
	Span
	Name string
	Open bool
}

// PoolsAfterCompleted returns the work that the pools are known to have had once the control plane was through.
func (t *Timeline) PoolsAfterCompleted() []PoolWork {
	var after []Span
	for _, u := range t.Upgrades {
		after = append(after, u.workFrom(u.Completed)...)
	}
	var all []PoolWork
	for _, p := range t.Pools {
		for _, s := range stretchesWhere(p.history, t.lastSeen(recording.KindPool), holdsUp, nil) {
			if s.began.initial {
				s = s.since(updating)
			}
			for _, span := range after {
				if shared := span.Intersect(s.Span); shared.Duration() > 0 {
					all = append(all, PoolWork{shared, p.Name, s.open && shared.To.Equal(s.To)})
				}
			}
		}
	}
	return all
}
