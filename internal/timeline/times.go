package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// NodeWork is one update of a node.
type NodeWork struct {
	result.NodeUpdate
	When sight.Set
}

// NodeWork returns every update of a node, in the order in which they began. Of
// one that was partly out of sight, the total is the part that was seen.
func (t *Timeline) NodeWork() []NodeWork {
	if !t.Sight.Shows(sight.Changes) {
		return nil
	}
	var all []NodeWork
	unseen := sight.Possibly(t.Sight.Unseen(recording.KindNode).Why...)
	for _, n := range t.Nodes {
		for _, update := range n.Updates {
			all = append(all, NodeWork{t.nodeTimes(n, update), update.when.Minus(unseen)})
		}
	}
	slices.SortStableFunc(all, func(a, b NodeWork) int { return a.From.Compare(b.From) })
	return all
}

func (t *Timeline) nodeTimes(n *Node, update NodeUpdate) result.NodeUpdate {
	first := &n.History[0]
	times := result.NodeUpdate{
		Name: n.Name, Pool: update.Pool, From: update.From, To: update.To, Open: update.Open,
		TotalSeconds: t.Sight.Seen(recording.KindNode, update.Span).Seconds(),
		Partial: first.Initial && !update.From.After(first.At) ||
			t.Sight.Unseen(recording.KindNode).Possible.Overlaps(update.Span),
	}
	var drain Span
	if drains := n.Drains.Overlapping(Span{From: update.From.Add(1), To: update.To}); len(drains) > 0 {
		drain = drains[0].Intersect(update.Span)
	}
	times.DrainFrom, times.DrainSeconds = drain.From, drain.Duration().Seconds()
	for _, outage := range n.Outages {
		if outage.Joining || !outage.Overlaps(update.Span) {
			continue
		}
		down := outage.Intersect(update.Span)
		// A quick reboot is over before anyone finds the node not Ready.
		if down.Duration() == 0 && outage.Rebooted {
			down.From = sight.Earlier(cmp.Or(drain.To, down.From), down.From)
		}
		times.DownFrom = cmp.Or(times.DownFrom, down.From)
		times.DownSeconds += down.Duration().Seconds()
	}
	return times
}

// ControlPlaneWork returns the time from an upgrade's opening until it was Completed or superseded.
func (t *Timeline) ControlPlaneWork(u *Upgrade) sight.Set {
	start, end := u.opening, sight.Exactly(cmp.Or(u.Completed, u.End))
	why := sight.Because(result.CauseCloseCall, "it is not known just when the upgrade began")
	if u.Undated {
		start.Earliest = time.Time{}
		why = sight.Because(result.CauseLateStart, "the upgrade may have begun at any time before the input does")
	}
	if u.Completed.IsZero() && !u.Superseded {
		seen := sight.UnchangedUntil(t.Sight, recording.KindClusterVersion, t.Sight.Versions, u.End)
		end = sight.Moment{Earliest: sight.Later(seen, start.Latest), Latest: sight.Never}
		why = sight.Because(result.CauseEarlyEnd,
			"not Completed when it was last seen, after "+text.Duration(end.Earliest.Sub(start.Latest)))
	}
	if missing := t.Sight.Missing; len(missing) > 0 { // Its completion may be among those events.
		end.Earliest, why = start.Latest, missing[0]
	}
	return sight.Between(start, end, why)
}

// PoolWork is a stretch in which a pool kept an upgrade from being finished.
type PoolWork struct {
	sight.Period
	Name string
	When sight.Set
}

// Updating is the pool's Updating condition while that is True, which it is not while it is paused.
func Updating(p *recording.Pool) recording.Condition {
	if p.Updating.Status != recording.True {
		return recording.Condition{}
	}
	return p.Updating
}

// PoolsAfterCompleted returns the work that the pools are known to have had once the control plane was through.
func (t *Timeline) PoolsAfterCompleted() (all []PoolWork) {
	var after sight.Spans
	for _, u := range t.Upgrades {
		after = append(after, u.Work.And(sight.Spans{{From: cmp.Or(u.Completed, sight.Never), To: sight.Never}})...)
	}
	unseen := sight.Possibly(t.Sight.Unseen(recording.KindPool).Why...)
	for _, p := range t.Pools {
		for _, s := range p.Stretches(t.Sight.SeenUntil(recording.KindPool, t.To), sight.HoldsUp, nil) {
			if s.Began.Initial {
				s = s.Since(Updating)
			}
			for _, span := range after {
				if shared := span.Intersect(s.Span); shared.Duration() > 0 {
					part := sight.Period{Span: shared, Open: s.Open && shared.To.Equal(s.To)}
					all = append(all, PoolWork{part, p.Name, s.When().Minus(unseen).And(sight.Surely(span))})
				}
			}
		}
	}
	return all
}
