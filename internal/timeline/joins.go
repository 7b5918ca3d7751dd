package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Join is the window that a new worker opens: from its creation until it has
// been Ready for the settling time. It may end beyond the recording.
type Join struct {
	Span
	Node string

	// sureUntil is before To if the node may have been Ready earlier than was seen.
	sureUntil time.Time
}

func (t *Timeline) joins() []Join {
	var joins []Join
	for _, n := range t.Nodes {
		for i := range n.History {
			if !t.isNew(n.History, i) {
				continue
			}
			join, worker := t.newJoin(n.Name, n.History[i:])
			if worker && !t.Installed.IsZero() && !join.From.Before(t.Installed) {
				joins = append(joins, join)
			}
		}
	}
	slices.SortStableFunc(joins, func(a, b Join) int { return a.From.Compare(b.From) })
	return joins
}

// newJoin follows the node that life begins with. A role label can come after
// the node, so its whole life says whether it is a worker.
func (t *Timeline) newJoin(name string, life sight.History[recording.Node]) (join Join, worker bool) {
	created := life[0].Date(life[0].State.Created)
	join = Join{Span: Span{From: created, To: created.Add(t.JoinMax)}, Node: name, sureUntil: created.Add(t.JoinMax)}
	settle := func(at time.Time) {
		join.To = sight.Earlier(join.To, sight.Later(at, created).Add(t.JoinSettle))
		join.sureUntil = sight.Earlier(join.sureUntil, join.To)
	}
	for i := range life {
		r := &life[i]
		if r.Inferred || r.Initial { // It may have been Ready at any time that was not seen.
			join.sureUntil = sight.Earlier(join.sureUntil, sight.Later(r.NotBefore, created).Add(t.JoinSettle))
		}
		if r.State == nil || r.State.UID != life[0].State.UID {
			settle(r.At)
			return join, true
		}
		if r.State.ControlPlane {
			return join, false
		}
		if r.State.Ready.Status == recording.True {
			settle(r.Date(r.State.Ready.Since))
		}
	}
	if lost, _ := t.Sight.Lost(recording.KindNode); !lost.IsZero() {
		join.sureUntil = sight.Earlier(join.sureUntil, sight.Later(lost, created).Add(t.JoinSettle))
	}
	return join, true
}

// joining returns the time in which a worker was joining. A log that has no list of
// nodes never could have, so it is not taken to have missed any.
func (t *Timeline) joining() sight.Set {
	if !t.Sight.Shows(sight.NodeList) && !t.Sight.Shows(sight.WholeStatus) {
		return sight.Set{}
	}
	var sure []Span
	possible := slices.Concat(t.earlierJoins(), t.unseenJoins(), t.Sight.NodesUncounted().Possible)
	for _, join := range t.Joins {
		sure, possible = append(sure, Span{From: join.From, To: join.sureUntil}), append(possible, join.Span)
	}
	const words = "it is not known whether a node was joining"
	why := sight.Because(result.CauseGap, words)
	if len(t.Nodes) == 0 {
		why.Code = result.CauseNotWatched
	}
	return sight.Surely(sure...).Or(why.Over(sight.Union(possible...).Minus(sight.Union(sure...))...))
}

// unseenJoins returns where a node may have joined while nodes were not watched. The
// pools' counts, where those were, say when none did.
func (t *Timeline) unseenJoins() []Span {
	windows := slices.Clone(t.Sight.Unseen(recording.KindNode).Sure)
	breaks, grown := t.Sight.Interrupted(recording.KindNode).Possible, t.Sight.PoolGrowth()
	if len(t.Nodes) == 0 {
		if !t.Sight.Shows(sight.WorkerPool) {
			return []Span{t.Span}
		}
		breaks, grown = sight.Spans{t.Span}, append(grown, t.Sight.Unseen(recording.KindPool).Possible...)
		if slices.ContainsFunc(t.Pools, func(p *Pool) bool { return sight.HasWork(p.At(t.From)) }) {
			grown = append(grown, sight.At(t.From)) // Its work may be a node that is joining.
		}
	}
	for _, grew := range grown {
		created := Span{From: grew.From.Add(-sight.PoolLag), To: grew.To}
		if slices.ContainsFunc(t.Joins, func(j Join) bool { return created.Contains(j.From) }) {
			continue
		}
		for _, unseen := range breaks.Overlapping(created) {
			settled := sight.Earlier(unseen.To.Add(t.JoinSettle), grew.To.Add(t.JoinMax))
			windows = append(windows, Span{From: created.From, To: settled})
		}
	}
	return windows
}

// earlierJoins returns what may be left of the windows of workers that were created
// just before the input, and were seen to take their time to become Ready.
func (t *Timeline) earlierJoins() []Span {
	var windows []Span
	for _, n := range t.Nodes {
		first := &n.History[0]
		if !first.Initial || t.isNew(n.History, 0) {
			continue
		}
		ready := first.State.Ready
		atOnce := first.State.Created.IsZero() || ready.Since.Sub(first.State.Created) <= sight.ListDelay
		if !t.NotReady(first.State) && atOnce {
			continue
		}
		if join, worker := t.newJoin(n.Name, n.History); worker && join.To.After(t.From) {
			windows = append(windows, Span{From: t.From, To: join.To})
		}
	}
	return windows
}
