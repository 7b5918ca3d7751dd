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
}

// placeJoins finds the new workers, and the time in which one was joining. A log that has
// no list of nodes never could have, so it is not taken to have missed any.
func (t *Timeline) placeJoins() {
	if !t.Sight.Shows(sight.NodeList) && !t.Sight.Shows(sight.WholeStatus) {
		return
	}
	var sure, possible []Span
	for _, n := range t.Nodes {
		for _, life := range n.lives() {
			created, settled := t.joinOf(life)
			first, isNew := life.Began.State, t.isNew(life.Revisions, 0)
			slow := t.NotReady(first) || !first.Created.IsZero() && first.Ready.Since.Sub(first.Created) > sight.ListDelay
			switch {
			case life.Revisions.Ever(func(n *recording.Node) bool { return n.ControlPlane }): // A role can come late.
			case !isNew && slow: // It was created before the input, and some of its window may be left.
				possible = append(possible, Span{From: t.From, To: settled.Latest})
			case isNew && !t.Installed.IsZero() && !created.Before(t.Installed):
				join := Join{Span{From: created, To: settled.Latest}, n.Name}
				t.Joins, possible = append(t.Joins, join), append(possible, join.Span)
				sure = append(sure, Span{From: created, To: settled.Earliest})
			}
		}
	}
	slices.SortStableFunc(t.Joins, func(a, b Join) int { return a.From.Compare(b.From) })
	why := sight.Because(result.CauseGap, "it is not known whether a node was joining")
	if len(t.Nodes) == 0 {
		why.Code = result.CauseNotWatched
	}
	possible = slices.Concat(possible, t.unseenJoins(), t.Sight.NodesUncounted().Possible)
	t.Joining = sight.Surely(sure...).Or(why.Over(sight.Union(possible...).Minus(sight.Union(sure...))...))
}

// joinOf returns when a node was created, and when it had settled, was gone or had had its time.
func (t *Timeline) joinOf(life sight.Stretch[recording.Node]) (created time.Time, settled sight.Moment) {
	created, up := life.Began.Date(life.Began.State.Created), sight.Exactly(sight.Never)
	if !life.Open {
		up = life.Ended.When()
	} else if lost, _ := t.Sight.Lost(recording.KindNode); !lost.IsZero() {
		up.Earliest = lost
	}
	for _, r := range life.Revisions {
		if r.Inferred || r.Initial { // It may have been Ready at any time that was not seen.
			up.Earliest = sight.Earlier(up.Earliest, r.NotBefore)
		}
		if r.State.Ready.Status == recording.True {
			up.Latest = sight.Earlier(up.Latest, r.Date(r.State.Ready.Since))
		}
	}
	settle := func(at time.Time) time.Time {
		return sight.Earlier(sight.Later(at, created).Add(t.JoinSettle), created.Add(t.JoinMax))
	}
	return created, sight.Moment{Earliest: settle(sight.Earlier(up.Earliest, up.Latest)), Latest: settle(up.Latest)}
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
