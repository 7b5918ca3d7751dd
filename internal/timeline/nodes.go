package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// Node is one Node's part of the timeline. A name that was reused is one Node.
type Node struct {
	Name string
	// Outages are the stretches in which it was not Ready or was rebooting.
	Outages []NodeOutage
	// Drains are the stretches in which it was being emptied for an update.
	Drains sight.Spans
	// Updates are the changes of its configuration.
	Updates      []NodeUpdate
	ControlPlane bool
	// Pool is the last that it was in, or "".
	Pool string

	sight.History[recording.Node]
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
	sight.Period
	Pool                 string
	when                 sight.Set
	fromConfig, toConfig string
}

// isNew reports whether revision i is a node's first under its UID. One in a first
// list that came late is new if it was created after the input began.
func (t *Timeline) isNew(h sight.History[recording.Node], i int) bool {
	r, before := &h[i], h.Before(i)
	if r.Initial {
		return r.At.After(t.From) && r.State.Created.After(t.From)
	}
	return r.State != nil && (before == nil || before.UID != r.State.UID)
}

func (t *Timeline) nodeUpdates(h sight.History[recording.Node]) []NodeUpdate {
	var updates []NodeUpdate
	var began sight.Moment
	for i := range h {
		r, before := &h[i], h.Before(i)
		updating := r.State != nil && sight.IsUpdating(r.State)
		// Across lost history, a whole update can lie between two states at rest.
		skipped := r.State != nil && before != nil && sight.TookConfig(before, r.State)
		// A log may have only the end of one that began before it.
		unbegun := !t.Sight.Shows(sight.WholeStatus) && len(updates) == 0 && r.State != nil && r.State.CurrentConfig != ""
		if n := len(updates); n == 0 || !updates[n-1].Open {
			var update NodeUpdate
			began = r.When()
			switch {
			case skipped:
				update.From, update.fromConfig = r.NotBefore, before.CurrentConfig
			case updating:
				update.From, update.fromConfig = r.At, r.State.CurrentConfig
			case unbegun:
				update.From, began.Earliest = r.At, time.Time{}
			default:
				continue
			}
			updates = append(updates, update)
		}
		last, ended := &updates[len(updates)-1], r.When()
		last.To, last.Open = r.At, updating
		if updating {
			last.To, ended = t.To, sight.Moment{Earliest: t.To, Latest: sight.Never}
		}
		last.when = sight.Between(began, ended, sight.Cause{})
		if r.State != nil {
			last.toConfig, last.Pool = r.State.DesiredConfig, r.State.Pool()
		}
	}
	// A node that joins is given its first configuration, which is no update.
	return slices.DeleteFunc(updates, func(u NodeUpdate) bool { return u.fromConfig == "" && t.isNew(h, 0) })
}

func (t *Timeline) newNode(name string, h sight.History[recording.Node]) *Node {
	n := &Node{Name: name, Updates: t.nodeUpdates(h), History: h}
	n.Drains = h.SpansWhere(t.To, func(n *recording.Node) bool { return n.Draining })
	if len(n.Drains) == 0 { // The cordon is second best, since it outlasts the reboot.
		n.Drains = h.SpansWhere(t.To, isDraining)
	}
	away := false
	for i := range h {
		r, before := &h[i], h.Before(i)
		at, ready := r.At, true
		if r.State != nil {
			at, ready = r.Date(r.State.Ready.Since), !t.NotReady(r.State)
			n.ControlPlane, n.Pool = r.State.ControlPlane, r.State.Pool()
		}
		rebooted := r.State != nil && before != nil && before.UID == r.State.UID &&
			before.BootID != "" && r.State.BootID != "" && before.BootID != r.State.BootID
		if !away && (!ready || rebooted) {
			n.Outages, away = append(n.Outages, NodeOutage{Span: Span{From: at, To: t.To}, Joining: t.isNew(h, i)}), true
		}
		if away {
			outage := &n.Outages[len(n.Outages)-1]
			outage.Rebooted = outage.Rebooted || rebooted
			if ready {
				outage.To, away = sight.Later(at, outage.From), false
			}
		}
	}
	return n
}

// NotReady reports whether a node is known not to be Ready. A log may not say.
func (t *Timeline) NotReady(n *recording.Node) bool {
	return n.Ready.Status != recording.True && (n.Ready.Status != "" || t.Sight.Shows(sight.WholeStatus))
}

// isDraining takes the cordon of a node that is up and being updated for a drain too.
func isDraining(n *recording.Node) bool {
	return n.Draining || (n.Cordoned && sight.IsUpdating(n) && n.Ready.Status == recording.True)
}

// Node returns the node of that name, or nil.
func (t *Timeline) Node(name string) *Node { return t.nodes[name] }

func (n *Node) lives() []sight.Stretch[recording.Node] {
	return n.Lives(func(n *recording.Node) string { return n.UID })
}

// Unsettled returns the stretches in which the named node was away or draining,
// or had been up for less than settle.
func (t *Timeline) Unsettled(name string, settle time.Duration) []Span {
	n := t.Node(name)
	if n == nil {
		return nil
	}
	spans := slices.Clone(n.Drains)
	for _, outage := range n.Outages {
		spans = append(spans, Span{From: outage.From, To: outage.To.Add(settle)})
	}
	for _, life := range n.lives() { // It may be Ready already when it is first seen.
		if r := life.Began; !r.Initial || !r.State.Ready.Since.IsZero() {
			up := r.Date(r.State.Ready.Since)
			spans = append(spans, Span{From: up, To: up.Add(settle)})
		}
	}
	return spans
}
