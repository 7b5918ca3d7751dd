package watch

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// folder feeds the watches of one kind to a ledger.
type folder struct {
	ledger *source.Ledger
	// events has those of the kinds before it too.
	events []recording.Event
	// began is when the kind was first seen, now the time of its last event, and changed that of its last change.
	began, now, changed time.Time
	// taken holds the writes that the ledger was given.
	taken map[write]bool

	// listed is set once there was a list.
	listed bool
	// unlisted names the objects that existed before the streams show them.
	unlisted []string
	// disordered names the objects with a state that came after a later one.
	disordered []string
}

type write struct {
	name     string
	revision uint64
}

// fold appends the events of a kind to those of others.
func fold(kind recording.Kind, watches []*watch, runEnd time.Time, events []recording.Event) *folder {
	groups := overlapping(watches)
	f := &folder{ledger: source.NewLedger(kind), began: groups[0][0].began, taken: map[write]bool{}, events: events}
	for i, group := range groups {
		changes := merged(group)
		// A list that shares no object with what is known is more of the first, as from a watch with another selector.
		if list := group[0].list; slices.ContainsFunc(list, func(e *entry) bool { return f.ledger.Seen(e.Name) }) {
			f.relist(group[0])
		} else {
			changes = slices.Concat(list, changes)
		}
		f.events = slices.Grow(f.events, len(changes)+2)
		for _, e := range changes {
			f.take(e)
		}
		for _, w := range group {
			f.ledger.LastSync = source.Later(f.ledger.LastSync, w.lastSeen)
		}
		last := slices.MaxFunc(group, byReach)
		switch {
		case last.failure != nil:
			f.emit(f.ledger.OpenGap(last.failure.failure, source.Later(f.now, last.failure.at)))
		case i == len(groups)-1:
			f.emit(last.tear(f.ledger, f.now))
		case len(groups[i+1][0].list) == 0:
			cause := groups[i+1][0].file.Name + " goes on with no list; join the parts of a stream into one file"
			f.emit(f.ledger.OpenGap(cause, source.Later(f.now, f.ledger.LastSync)))
		}
	}
	if patience := bookmarkPatience(watches); patience > 0 && runEnd.Sub(f.ledger.LastSync) > patience {
		f.emit(f.ledger.OpenGap("their bookmarks stop there: the watch had died", source.Later(f.now, f.ledger.LastSync)))
	}
	return f
}

func (f *folder) emit(events []recording.Event) {
	for _, e := range events {
		f.now = source.Later(f.now, e.Time)
		if e.Type == recording.Changed || e.Type == recording.Deleted {
			f.changed = e.Time
		}
	}
	f.events = append(f.events, events...)
}

// take takes an entry of an unbroken watch.
func (f *folder) take(e *entry) {
	if e.State == nil {
		return
	}
	c, name, at := e.change(), e.Name, source.Later(f.now, e.at)
	f.listed = f.listed || e.listed
	repeated := f.taken[write{name, e.Revision}]
	f.taken[write{name, e.Revision}] = true
	if !f.ledger.Seen(name) && e.verb != added {
		f.unlisted = append(f.unlisted, name)
	}
	switch {
	case !f.ledger.Seen(name) && (e.listed || e.verb == modified):
		f.emit(f.ledger.Adopt(c.Object, at))
	case !f.ledger.Stale(c):
		events := f.ledger.Observe(c, at)
		for i := range events {
			events[i].NotBefore = e.notBefore
			if e.followsLoss {
				events[i].Origin = recording.Inferred
			}
		}
		f.emit(events)
	case e.verb == modified && !sameState(f.ledger.Known(name), e.State) && !repeated:
		f.disordered = append(f.disordered, name)
	}
}

// relist closes the gap before a watch with its list. One that lacks a known object
// closes nothing: that the object was deleted cannot be told from the list being cut short.
func (f *folder) relist(w *watch) {
	at := source.Later(source.Later(f.now, f.ledger.LastSync), w.list[len(w.list)-1].at)
	// The event that opens the gap is needed only if the gap stays open.
	opening := f.ledger.OpenGap("the watch was started again", at)
	var objects []source.Object
	for _, e := range w.list {
		object, meta := e.change().Object, e.Meta()
		if !f.ledger.Seen(meta.Name) && !meta.Created.IsZero() && f.began.Sub(w.file.created(e)) > stampError {
			f.unlisted = append(f.unlisted, meta.Name)
			f.emit(f.ledger.Adopt(object, at))
		}
		objects, f.taken[write{meta.Name, e.Revision}] = append(objects, object), true
	}
	difference := f.ledger.Compare(objects, 0)
	whole := len(difference.Gone) == 0
	if !whole {
		difference.Gone = nil
		f.emit(opening)
	}
	f.ledger.LastSync = source.Later(f.ledger.LastSync, f.changed)
	f.emit(f.ledger.Recover(f.ledger.Infer(difference), at))
	synced := f.ledger.LastSync
	switch {
	case difference.Restored:
		f.emit([]recording.Event{f.ledger.CloseGap(recording.Lost, at)})
		if !whole {
			f.emit(f.ledger.OpenGap("a list was cut short", at))
		}
	case whole:
		f.emit([]recording.Event{f.ledger.CloseGap(recording.Unchanged, at)})
	}
	if w.file.untimed { // The list may be much older than its date.
		f.ledger.LastSync = synced
	}
}

// notes says what the streams leave unknown of the kind.
func (f *folder) notes(at time.Time) []recording.Event {
	var notes []recording.Event
	kind := f.ledger.Kind
	operators := kind == recording.KindOperator
	note := func(format string, args ...any) {
		notes = append(notes, recording.Event{
			Time: at, Type: recording.NoteEvent, Note: fmt.Sprintf(format, args...), Incomplete: operators,
		})
	}
	names := func(names []string) string { return text.List(slices.Compact(slices.Sorted(slices.Values(names))), 5) }
	if len(f.unlisted) > 0 {
		note("The first list lacks %s %s: the state before the first change is unknown, and objects that never "+
			"changed may be missing.", kind, names(f.unlisted))
	} else if operators && !f.listed {
		note("There is no first list of ClusterOperators, so any that never changed are missing.")
	}
	if len(f.disordered) > 0 {
		note("Events of %s %s came after ones with a later resourceVersion, and were left out.",
			kind, names(f.disordered))
	}
	return notes
}
