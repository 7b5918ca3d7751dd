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
	Drains []Span
	// Updates are the changes of its configuration.
	Updates      []NodeUpdate
	ControlPlane bool
	// Pool is the last that it was in, or "".
	Pool string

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

// NodeUpdate runs from a node's being given a new configuration until it has it.
type NodeUpdate struct {
	Span
	// Open updates had not finished at the end.
	Open bool
	Pool string

	fromConfig, toConfig string
}

// isNew reports whether revision i is a node's first under its UID. One in a first
// list that came late is new if it was created after the input began.
func (t *Timeline) isNew(h history[recording.Node], i int) bool {
	r, before := &h[i], h.before(i)
	if r.initial {
		return r.at.After(t.From) && r.state.Created.After(t.From)
	}
	return r.state != nil && (before == nil || before.UID != r.state.UID)
}

// joining reports whether the node is new, and was not yet Ready at the end.
func (n *Node) joining() bool {
	last := n.history.last()
	return last != nil && last.Ready.Status != recording.True && len(n.Outages) > 0 && n.Outages[len(n.Outages)-1].Joining
}

func (t *Timeline) nodeUpdates(h history[recording.Node]) []NodeUpdate {
	var updates []NodeUpdate
	for i := range h {
		r, before := &h[i], h.before(i)
		updating := r.state != nil && r.state.CurrentConfig != "" && r.state.DesiredConfig != "" &&
			(r.state.CurrentConfig != r.state.DesiredConfig || r.state.ConfigState == "Working")
		open := len(updates) > 0 && updates[len(updates)-1].Open
		// Across lost history, a whole update can lie between two states at rest.
		skipped := r.state != nil && before != nil && before.UID == r.state.UID &&
			before.CurrentConfig != "" && before.CurrentConfig != r.state.CurrentConfig
		if !open && (updating || skipped) {
			update := NodeUpdate{Span: Span{r.at, t.To}, Open: true, fromConfig: r.state.CurrentConfig}
			if skipped {
				update.From, update.fromConfig = r.notBefore, before.CurrentConfig
			}
			updates, open = append(updates, update), true
		}
		if !open {
			continue
		}
		last := &updates[len(updates)-1]
		if r.state != nil {
			last.toConfig, last.Pool = r.state.DesiredConfig, r.state.Pool()
		}
		if !updating {
			last.To, last.Open = r.at, false
		}
	}
	return updates
}

func (t *Timeline) newNode(name string, h history[recording.Node]) *Node {
	n := &Node{Name: name, Drains: h.spansWhere(t.To, isDraining), Updates: t.nodeUpdates(h), history: h}
	away := false
	for i := range h {
		r, before := &h[i], h.before(i)
		at, ready := r.at, true
		if r.state != nil {
			at, ready = r.date(r.state.Ready.Since), r.state.Ready.Status == recording.True
			n.ControlPlane, n.Pool = r.state.ControlPlane, r.state.Pool()
		}
		rebooted := r.state != nil && before != nil && before.UID == r.state.UID &&
			before.BootID != "" && r.state.BootID != "" && before.BootID != r.state.BootID
		if !away && (!ready || rebooted) {
			n.Outages, away = append(n.Outages, NodeOutage{Span: Span{at, t.To}, Joining: t.isNew(h, i)}), true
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
	return n.Draining || (n.Cordoned && isUpdating(n) && n.Ready.Status == recording.True)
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
		if r := &n.history[k]; t.isNew(n.history, k) || (r.initial && !r.state.Ready.Since.IsZero()) {
			up := r.date(r.state.Ready.Since)
			spans = append(spans, Span{up, up.Add(settle)})
		}
	}
	return spans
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
			r, existed := &n.history[i], n.history.before(i) != nil
			switch {
			case r.initial && !t.isNew(n.history, i):
				c = append(c, censusStep{delta: 1})
			case r.state != nil && !existed:
				c = append(c, censusStep{r.date(r.state.Created), 1})
			case r.state == nil && existed:
				c = append(c, censusStep{r.notBefore, -1})
			}
		}
	}
	if len(t.Nodes) == 0 {
		c = t.poolCensus()
	}
	slices.SortFunc(c, func(a, b censusStep) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.delta, b.delta)) })
	return c
}

// poolCensus counts the machines in the pools, where no node was seen.
func (t *Timeline) poolCensus() census {
	var c census
	for _, p := range t.Pools {
		for i, r := range p.history {
			c = append(c, censusStep{r.notBefore, machines(r.state) - machines(p.history.before(i))})
		}
	}
	return c
}

func (c census) peak(s Span) int {
	count, peak := 0, 0
	for _, step := range c {
		if step.at.After(s.To) {
			break
		}
		count += step.delta
		peak = max(peak, count)
		if step.at.Before(s.From) {
			peak = count
		}
	}
	return peak
}
