package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Node is one Node's part of the timeline. A name that was reused is one Node.
type Node struct {
	Name string
	// Outages are the stretches in which it was not Ready or was rebooting.
	Outages []NodeOutage

	history history[recording.Node]
}

// NodeOutage is a stretch in which a node was away.
type NodeOutage struct {
	Span
	// Rebooted is set if it came back with a new boot ID.
	Rebooted bool
	// Joining is set if it had never been Ready.
	Joining bool
}

// Join is the window that a new worker opens: from its creation until it has
// been Ready for the settling time. It may end beyond the recording.
type Join struct {
	Span
	Node string
}

// isNew reports whether revision i is a node's first under its UID.
func isNew(h history[recording.Node], i int) bool {
	before := h.before(i)
	return h[i].state != nil && !h[i].initial && (before == nil || before.UID != h[i].state.UID)
}

func (t *Timeline) newNode(name string, h history[recording.Node]) *Node {
	n := &Node{Name: name, history: h}
	away := false
	for i := range h {
		r, before := &h[i], h.before(i)
		at, ready := r.at, true
		if r.state != nil {
			at, ready = r.date(r.state.Ready.Since), r.state.Ready.Status == recording.True
		}
		rebooted := r.state != nil && before != nil && before.UID == r.state.UID &&
			before.BootID != "" && r.state.BootID != "" && before.BootID != r.state.BootID
		if !away && (!ready || rebooted) {
			n.Outages, away = append(n.Outages, NodeOutage{Span: Span{at, t.To}, Joining: isNew(h, i)}), true
		}
		if away {
			outage := &n.Outages[len(n.Outages)-1]
			outage.Rebooted = outage.Rebooted || rebooted
			if ready {
				outage.To, away = later(at, outage.From), false
			}
		}
	}
	return n
}

func (t *Timeline) joins(opts Options) []Join {
	var joins []Join
	for _, n := range t.Nodes {
		for i := range n.history {
			if !isNew(n.history, i) {
				continue
			}
			window, worker := joinWindow(n.history[i:], opts)
			if worker && !t.Installed.IsZero() && !window.From.Before(t.Installed) {
				joins = append(joins, Join{window, n.Name})
			}
		}
	}
	slices.SortStableFunc(joins, func(a, b Join) int { return a.From.Compare(b.From) })
	return joins
}

// joinWindow follows the node that life begins with. A role label can come
// after the node, so its whole life says whether it is a worker.
func joinWindow(life history[recording.Node], opts Options) (window Span, worker bool) {
	created := life[0].date(life[0].state.Created)
	window = Span{created, created.Add(opts.JoinMax)}
	settleFrom := func(at time.Time) { window.To = earlier(window.To, later(at, created).Add(opts.JoinSettle)) }
	for i := range life {
		switch r := &life[i]; {
		case r.state == nil || r.state.UID != life[0].state.UID:
			settleFrom(r.at)
			return window, true
		case r.state.ControlPlane:
			return window, false
		case r.state.Ready.Status == recording.True:
			settleFrom(r.date(r.state.Ready.Since))
		}
	}
	return window, true
}

// census is the number of nodes over time.
type census []censusStep

type censusStep struct {
	at    time.Time
	delta int
}

func (t *Timeline) census() census {
	var c census
	for _, n := range t.Nodes {
		for i := range n.history {
			switch r, existed := &n.history[i], n.history.before(i) != nil; {
			case r.initial:
				c = append(c, censusStep{delta: 1})
			case r.state != nil && !existed:
				c = append(c, censusStep{r.date(r.state.Created), 1})
			case r.state == nil && existed:
				c = append(c, censusStep{r.notBefore, -1})
			}
		}
	}
	slices.SortFunc(c, func(a, b censusStep) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.delta, b.delta)) })
	return c
}

func (c census) peak(s Span) int {
	count, peak := 0, 0
	for _, step := range c {
		if step.at.After(s.To) {
			break
		}
		count += step.delta
		if peak = max(peak, count); step.at.Before(s.From) {
			peak = count
		}
	}
	return peak
}
