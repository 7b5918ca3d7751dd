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
	// Drains are the stretches in which it was being emptied for an update.
	Drains       []Span
	ControlPlane bool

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
	n := &Node{Name: name, Drains: h.spansWhere(t.To, isDraining), history: h}
	away := false
	for i := range h {
		r, before := &h[i], h.before(i)
		at, ready := r.at, true
		if r.state != nil {
			at, ready = r.date(r.state.Ready.Since), r.state.Ready.Status == recording.True
			n.ControlPlane = r.state.ControlPlane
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

// isDraining falls back on the cordon where the daemon's drain annotations are absent.
func isDraining(n *recording.Node) bool {
	updating := n.CurrentConfig != n.DesiredConfig || n.ConfigState == "Working"
	return n.Draining || (n.Cordoned && updating && n.Ready.Status == recording.True)
}

// Unsettled returns the stretches in which the named node was away or draining,
// or had been up for less than settle.
func (t *Timeline) Unsettled(name string, settle time.Duration) []Span {
	i, found := slices.BinarySearchFunc(t.Nodes, name, func(n *Node, name string) int { return cmp.Compare(n.Name, name) })
	if !found {
		return nil
	}
	n := t.Nodes[i]
	spans := slices.Clone(n.Drains)
	for _, outage := range n.Outages {
		spans = append(spans, Span{outage.From, outage.To.Add(settle)})
	}
	for k := range n.history {
		// It may be Ready already when it is first seen.
		if r := &n.history[k]; isNew(n.history, k) || (r.initial && !r.state.Ready.Since.IsZero()) {
			up := r.date(r.state.Ready.Since)
			spans = append(spans, Span{up, up.Add(settle)})
		}
	}
	return spans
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
