package source

import (
	"cmp"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Change is one write to an object.
type Change struct {
	Object
	Deleted bool
	// Inferred is set if writes before it may be lost.
	Inferred bool
}

// Ledger is what is known of one kind, and makes the events that keep a
// recording in step with it. The recorder and the watch importer both go
// through it, so a break in a watch means the same live and saved:
//
//	Adopt ... Observe ... OpenGap   Compare, Recover, CloseGap   Observe ...
//	first list  changes   a break   the next list                changes
type Ledger struct {
	Kind recording.Kind
	// Cursor is the revision up to which every change is known. It is 0 before
	// the first list, and for a saved stream, whose lists have no revision.
	Cursor uint64
	// LastSync is the last moment at which the kind was known to be up to date.
	LastSync time.Time
	// Gap is the gap that has been opened and not closed, if any.
	Gap *recording.Gap

	// known holds the state of each object that exists, by name.
	known map[string]*recording.Event
	// revisions holds the last revision of each name, deleted or not.
	revisions map[string]uint64
	// inherited names the states that were read from a recording and have not been
	// seen since. Another release may have written them, with other fields.
	inherited map[string]bool
	// inferred names the objects whose history was lost in the open gap.
	inferred []string
}

// NewLedger returns a ledger that knows no object.
func NewLedger(kind recording.Kind) *Ledger {
	return &Ledger{
		Kind: kind, known: map[string]*recording.Event{}, revisions: map[string]uint64{},
		inherited: map[string]bool{},
	}
}

// Inherit takes in an event of an earlier ledger of the kind, about an object or a gap.
func (l *Ledger) Inherit(e *recording.Event) {
	if e.Gap != nil {
		l.Gap = nil
		if e.Gap.Closure == recording.Open {
			l.Gap = e.Gap
		}
		if e.Gap.Closure == recording.Lost {
			clear(l.revisions)
		}
		return
	}
	_, meta := e.Object()
	l.revisions[meta.Name] = e.Revision
	if e.Type == recording.Deleted {
		delete(l.known, meta.Name)
		return
	}
	l.known[meta.Name], l.inherited[meta.Name] = new(e.State()), true
}

// Unchanged reports whether an object is as it is known.
func (l *Ledger) Unchanged(object *Object) bool {
	name := object.Meta().Name
	known := l.known[name]
	if known != nil && l.inherited[name] {
		known = withFixedFacts(*known, &object.State)
	}
	return known != nil && known.SameState(&object.State)
}

// withFixedFacts fills in what an object has had since its creation, where an
// earlier state lacks it. Any other field that it lacks may be a real change.
func withFixedFacts(earlier recording.Event, now *recording.Event) *recording.Event {
	switch {
	case earlier.Node != nil:
		earlier.Node = new(*earlier.Node)
		earlier.Node.Architecture = cmp.Or(earlier.Node.Architecture, now.Node.Architecture)
	case earlier.ClusterVersion != nil:
		earlier.ClusterVersion = new(*earlier.ClusterVersion)
		earlier.ClusterVersion.ClusterID = cmp.Or(earlier.ClusterVersion.ClusterID, now.ClusterVersion.ClusterID)
	case earlier.Infrastructure != nil:
		earlier.Infrastructure = new(*earlier.Infrastructure)
		earlier.Infrastructure.Platform = cmp.Or(earlier.Infrastructure.Platform, now.Infrastructure.Platform)
	}
	return &earlier
}

// Known returns the state of an object until its next change, or nil if none of that name exists.
func (l *Ledger) Known(name string) *recording.Event { return l.known[name] }

// Seen reports whether an object of that name exists or has existed.
func (l *Ledger) Seen(name string) bool {
	_, seen := l.revisions[name]
	return seen
}

// Adopt takes an object of a first list as initial state.
func (l *Ledger) Adopt(object Object, at time.Time) []recording.Event {
	events := l.apply(Change{Object: object}, at)
	for i := range events {
		events[i].Type = recording.Initial
	}
	return events
}

// Stale reports whether a later write to the object is already known.
func (l *Ledger) Stale(c Change) bool {
	name := c.Meta().Name
	if c.Deleted && l.known[name] != nil && !l.replaces(c.Object) {
		return false // Nothing comes after a deletion, whichever state it carries.
	}
	last := l.revisions[name]
	return c.Revision != 0 && (c.Revision < last || c.Revision == last && l.known[name] == nil)
}

// Observe takes a change that a watch delivered. It returns no event if the
// change is stale or touches no kept field, and two if an object was replaced.
func (l *Ledger) Observe(c Change, at time.Time) []recording.Event {
	if l.Stale(c) {
		return nil
	}
	if c.Deleted || !l.replaces(c.Object) {
		return l.apply(c, at)
	}
	return append(l.apply(l.Deletion(c.Meta().Name), at), l.apply(c, at)...)
}

// Deletion is that of a known object, at an unknown revision.
func (l *Ledger) Deletion(name string) Change {
	return Change{Object: Object{State: *l.known[name]}, Deleted: true}
}

// replaces reports whether another object of the same name is known.
func (l *Ledger) replaces(object Object) bool {
	known := l.known[object.Meta().Name]
	if known == nil {
		return false
	}
	_, meta := known.Object()
	return meta.UID != object.Meta().UID
}

// apply makes the change the known state, and returns its event if it has one.
func (l *Ledger) apply(c Change, at time.Time) []recording.Event {
	name := c.Meta().Name
	known, last := l.known[name], l.revisions[name]
	l.revisions[name] = max(last, c.Revision)
	unchanged := l.Unchanged(&c.Object)
	delete(l.inherited, name)
	e := c.State
	e.Time, e.Type, e.Revision = at, recording.Changed, c.Revision
	if !c.Deleted {
		if known == nil {
			known = &recording.Event{}
			l.known[name] = known
		}
		if o := c.State.Operator; o != nil && !unchanged {
			o.ShareWith(known.Operator)
		}
		*known = c.State
		if unchanged {
			return nil
		}
		return []recording.Event{e}
	}
	if known == nil {
		return nil
	}
	delete(l.known, name)
	e.Type = recording.Deleted
	if c.Revision <= last {
		e.Revision = 0 // It is an earlier state's, and does not place the deletion.
	}
	return []recording.Event{e}
}

// OpenGap says that the kind has not been followed since it was last seen.
// It returns no event if a gap is open already, or the kind has yet to be listed.
func (l *Ledger) OpenGap(cause string, noticed time.Time) []recording.Event {
	if l.Gap != nil || l.LastSync.IsZero() {
		return nil
	}
	l.Gap = &recording.Gap{Kind: l.Kind, From: l.LastSync, Cause: cause, Closure: recording.Open}
	return []recording.Event{{Time: noticed, Type: recording.GapEvent, Gap: l.Gap}}
}
