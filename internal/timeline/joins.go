package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// nodeHeartbeat is the longest that a kubelet leaves its Node unwritten, with a margin.
const nodeHeartbeat = 6 * time.Minute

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
		for i := range n.history {
			if !t.isNew(n.history, i) {
				continue
			}
			join, worker := t.newJoin(n.Name, n.history[i:])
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
func (t *Timeline) newJoin(name string, life history[recording.Node]) (join Join, worker bool) {
	created := life[0].date(life[0].state.Created)
	join = Join{Span: Span{created, created.Add(t.opts.JoinMax)}, Node: name, sureUntil: created.Add(t.opts.JoinMax)}
	settle := func(r *revision[recording.Node], at time.Time) {
		join.To = earlier(join.To, later(at, created).Add(t.opts.JoinSettle))
		if r.inferred || r.initial {
			at = r.notBefore
		}
		join.sureUntil = earlier(join.sureUntil, later(at, created).Add(t.opts.JoinSettle))
	}
	for i := range life {
		r := &life[i]
		if r.state == nil || r.state.UID != life[0].state.UID {
			settle(r, r.at)
			return join, true
		}
		if r.state.ControlPlane {
			return join, false
		}
		if r.state.Ready.Status == recording.True {
			settle(r, r.date(r.state.Ready.Since))
		}
	}
	if gap := t.OpenGap(recording.KindNode); gap != nil {
		join.sureUntil = earlier(join.sureUntil, later(gap.From, created).Add(t.opts.JoinSettle))
	}
	return join, true
}

// JoinWindows returns the stretches in which a worker was joining. A log that has
// no nodes never could have, so it is not taken to have missed them.
func (t *Timeline) JoinWindows() Bounds {
	var windows Bounds
	for _, join := range t.Joins {
		windows.Widest = append(windows.Widest, join.Span)
		windows.Sure = append(windows.Sure, Span{join.From, join.sureUntil})
	}
	windows.Widest = append(windows.Widest, t.earlierJoins()...)
	nodes := t.sight[recording.KindNode]
	windows.Widest = append(windows.Widest, spansOf(nodes.blind)...)
	if !nodes.listed.IsZero() || t.Fidelity != recording.Full {
		windows.Widest = append(windows.Widest, t.unseenJoins()...)
		// With no pool to count them, the nodes' file can't be trusted past its end.
		ends := t.Sources[recording.KindNode].FileEnds
		if len(t.Pools) == 0 && !ends.IsZero() && t.To.Sub(ends) > nodeHeartbeat {
			windows.Widest = append(windows.Widest, Span{ends, t.To})
		}
		return windows
	}
	// With no nodes to be seen, the pools' counts still say when none was added.
	pools := t.sight[recording.KindPool]
	if pools.listed.IsZero() {
		windows.Widest = append(windows.Widest, t.Span)
	}
	unsure := slices.Concat(t.poolGrowth(), pools.blurred)
	if slices.ContainsFunc(t.Pools, func(p *Pool) bool { return hasWork(p.history.at(t.From)) }) {
		unsure = append(unsure, Span{t.From, t.From}) // Its work may be a node that is joining.
	}
	for _, span := range unsure {
		windows.Widest = append(windows.Widest, Span{span.From.Add(-poolLag), span.To.Add(t.opts.JoinMax)})
	}
	return windows
}

// unseenJoins returns where a node may have come and gone while nodes were not
// watched, which only its pool's count shows.
func (t *Timeline) unseenJoins() []Span {
	breaks := []Span{{t.From, t.sight[recording.KindNode].listed}}
	for _, gap := range t.Gaps {
		if gap.Kind == recording.KindNode && gap.Closure != recording.Resumed {
			breaks = append(breaks, gap.Span)
		}
	}
	var windows []Span
	for _, grew := range t.poolGrowth() {
		created := Span{grew.From.Add(-poolLag), grew.To}
		if slices.ContainsFunc(t.Joins, func(j Join) bool { return created.Contains(j.From) }) {
			continue
		}
		for _, unseen := range breaks {
			if unseen.Duration() > 0 && unseen.Overlaps(created) {
				settled := earlier(unseen.To.Add(t.opts.JoinSettle), grew.To.Add(t.opts.JoinMax))
				windows = append(windows, Span{created.From, settled})
			}
		}
	}
	return windows
}

// earlierJoins returns what may be left of the windows of workers that were created
// just before the input, and were seen to take their time to become Ready.
func (t *Timeline) earlierJoins() []Span {
	var windows []Span
	for _, n := range t.Nodes {
		first := &n.history[0]
		if !first.initial || t.isNew(n.history, 0) || first.state.Created.IsZero() {
			continue
		}
		ready := first.state.Ready
		if ready.Status == recording.True && ready.Since.Sub(first.state.Created) <= listDelay {
			continue
		}
		if join, worker := t.newJoin(n.Name, n.history); worker && join.To.After(t.From) {
			windows = append(windows, Span{t.From, join.To})
		}
	}
	return windows
}

// Joining returns a join that had not settled at the end, or nil.
func (t *Timeline) Joining() *Join {
	for i := range t.Joins {
		if t.Joins[i].To.After(t.To) {
			return &t.Joins[i]
		}
	}
	return nil
}
