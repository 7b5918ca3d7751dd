package watch

import (
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// folder turns entries into a recording's events.
type folder struct {
	entries []entry
	kinds   map[recording.Kind]*kindState
	// lastSeen is the index of the last entry about each object.
	lastSeen map[identity]int
	events   []recording.Event
}

type identity struct {
	objectKey
	uid string
}

func (e *entry) identity() identity { return identity{e.key(), e.meta().UID} }

type kindState struct {
	// objects has the latest entry of each object that exists, by name.
	objects map[string]*entry
	// heard is the time of the kind's latest entry. A watch can be broken long
	// before it reports an error, so a gap starts here.
	heard time.Time
	// gap is the open gap, if any.
	gap *recording.Gap
}

func fold(entries []entry) []recording.Event {
	f := folder{entries: entries, kinds: map[recording.Kind]*kindState{}, lastSeen: map[identity]int{}}
	f.events = make([]recording.Event, 0, len(entries))
	for i := range entries {
		e := &entries[i]
		if f.kinds[e.kind] == nil {
			f.kinds[e.kind] = &kindState{objects: map[string]*entry{}}
		}
		if e.state != nil {
			f.lastSeen[e.identity()] = i
		}
	}
	for i := range entries {
		e := &entries[i]
		if e.failure != nil {
			f.openGaps(e)
			continue
		}
		k := f.kinds[e.kind]
		switch {
		case e.verb == bookmark:
		case e.verb == deleted:
			f.remove(k, e.meta().Name, recording.Event{Time: e.at, NotBefore: e.notBefore})
		case k.gap != nil && e.relists():
			f.infer(k, e)
			if e.burst.last == i {
				f.closeGap(k, e)
			}
		default:
			f.update(k, e, recording.Event{Time: e.at, NotBefore: e.notBefore})
		}
		k.heard = e.at
	}
	return f.events
}

// emit appends state with the time and origin of when.
func (f *folder) emit(t recording.Type, state *recording.Event, when recording.Event) {
	event := *state
	event.Type, event.Time, event.Origin, event.NotBefore = t, when.Time, when.Origin, when.NotBefore
	f.events = append(f.events, event)
}

func (f *folder) update(k *kindState, e *entry, when recording.Event) {
	meta := e.meta()
	switch before := k.objects[meta.Name]; {
	case before == nil && (e.listed || e.verb == modified):
		f.emit(recording.Initial, e.state, recording.Event{Time: e.at})
	case before != nil && before.meta().UID != meta.UID:
		f.remove(k, meta.Name, when)
		f.emit(recording.Changed, e.state, when)
	case before == nil || !sameState(before.state, e.state):
		f.emit(recording.Changed, e.state, when)
	}
	k.objects[meta.Name] = e
}

func (f *folder) remove(k *kindState, name string, when recording.Event) {
	if before := k.objects[name]; before != nil {
		f.emit(recording.Deleted, before.state, when)
		delete(k.objects, name)
	}
}

func (f *folder) openGaps(e *entry) {
	for _, kind := range e.failure.kinds {
		// A kind that has yet to be listed has missed nothing.
		if k := f.kinds[kind]; k.gap == nil && !k.heard.IsZero() {
			gap := recording.Gap{Kind: kind, From: k.heard, Cause: e.failure.cause, Closure: recording.Open}
			f.events = append(f.events, recording.Event{Time: e.at, Type: recording.GapEvent, Gap: new(gap)})
			k.gap = &gap
		}
	}
}

// infer takes an object from the list that follows a gap.
func (f *folder) infer(k *kindState, e *entry) {
	name := e.meta().Name
	before := k.objects[name]
	if before == nil || e.revision == 0 || e.revision != before.revision || !sameState(before.state, e.state) {
		k.gap.Inferred = append(k.gap.Inferred, name)
	}
	f.update(k, e, k.withinGap(e.at))
}

// withinGap dates a change that happened unseen.
func (k *kindState) withinGap(end time.Time) recording.Event {
	return recording.Event{Time: end, Origin: recording.Inferred, NotBefore: k.gap.From}
}

// closeGap is given the last entry of a relist. What the list lacks was
// deleted, unless the list itself was cut short: then the gap stays open.
func (f *folder) closeGap(k *kindState, e *entry) {
	missing := slices.DeleteFunc(slices.Sorted(maps.Keys(k.objects)), func(name string) bool { return e.burst.names[name] })
	for _, name := range missing {
		if e.burst.last == len(f.entries)-1 || f.lastSeen[k.objects[name].identity()] > e.burst.last {
			return
		}
	}
	for _, name := range missing {
		f.remove(k, name, k.withinGap(e.at))
	}
	gap := k.gap
	k.gap = nil
	gap.Inferred = slices.Compact(slices.Sorted(slices.Values(slices.Concat(gap.Inferred, missing))))
	gap.Closure = recording.Unchanged
	if len(gap.Inferred) > 0 {
		gap.Closure = recording.PartlyInferred
	}
	f.events = append(f.events, recording.Event{Time: e.at, Type: recording.GapEvent, Gap: gap})
}
