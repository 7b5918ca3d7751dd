package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// lateAfter is how old a write must be, when a watch delivers it, to be dated by
// its own timestamp: whole seconds and the clock's correction explain less.
const lateAfter = 3 * time.Second

// tracker keeps the recording of one kind in step with the server. It decides
// what is written, and leaves to its watcher when.
type tracker struct {
	kind   recording.Kind
	server server
	now    func() time.Time
	// emit writes events, and the position that they lead to.
	emit func(position recording.Cursor, checkpoint bool, events ...recording.Event)

	// known holds each object's last recorded event, by name.
	known map[string]*recording.Event
	// written holds each object's last managedFields time.
	written map[string]time.Time
	// cursor is the revision up to which every change is known, and heard when
	// that was last so. cursor is 0 until the first list.
	cursor uint64
	heard  time.Time
	// gap is the one that has been written as Open, if any.
	gap *recording.Gap
	// walk is what has been read back so far for the present gap.
	walk *walker
}

func nameOf(e *recording.Event) string {
	_, meta := e.Object()
	return meta.Name
}

func uidOf(e *recording.Event) string {
	_, meta := e.Object()
	return meta.UID
}

func (t *tracker) position() recording.Cursor {
	return recording.Cursor{Kind: t.kind, Revision: t.cursor, Time: t.heard}
}

// adopt takes a first list as the initial state.
func (t *tracker) adopt(objects []source.Object, revision uint64) []recording.Event {
	t.cursor, t.heard = revision, t.now()
	events := make([]recording.Event, 0, len(objects))
	for _, object := range objects {
		if e, changed := t.accept(change{Object: object}, t.heard); changed {
			e.Type = recording.Initial
			events = append(events, e)
		}
	}
	return events
}

// accept makes the change the known state, and returns its event unless no
// kept field changed.
func (t *tracker) accept(c change, at time.Time) (e recording.Event, changed bool) {
	t.noteWritten(c)
	name := nameOf(&c.State)
	known := t.known[name]
	if (c.deleted && known == nil) || (!c.deleted && known != nil && known.SameState(&c.State)) {
		return e, false
	}
	e = c.State
	e.Time, e.Type, e.Revision = at, recording.Changed, c.Revision
	if c.deleted {
		e.Type = recording.Deleted
		delete(t.known, name)
	} else {
		kept := e
		t.known[name] = &kept
	}
	return e, true
}

func (t *tracker) noteWritten(c change) {
	if t.written == nil {
		t.written = map[string]time.Time{}
	}
	if t.written[nameOf(&c.State)] = c.Written; c.deleted {
		delete(t.written, nameOf(&c.State))
	}
}

// observe records a change that a watch delivered, and reports whether it
// shows the watch to be alive: a server that is cut off from etcd goes on
// sending bookmarks, but they don't advance.
func (t *tracker) observe(c change) bool {
	if c.Revision <= t.cursor {
		return false
	}
	at := t.now()
	// It was held up on the way, by a stalled server or by this process being paused.
	// A write that only removes a field can leave the timestamp as it was.
	name := nameOf(&c.State)
	fresh := c.Written.After(t.written[name]) || !slices.Equal(conditionsOf(t.known[name]), conditionsOf(&c.State))
	if !c.deleted && fresh && at.Sub(c.Written) > lateAfter && !c.Written.Before(t.heard.Truncate(time.Second)) {
		at = latest(c.Written, t.heard.Add(time.Millisecond))
	}
	t.cursor, t.heard = c.Revision, at
	var events []recording.Event
	if !c.bookmark {
		if e, changed := t.accept(c, at); changed {
			events = append(events, e)
		}
	}
	t.emit(t.position(), false, events...)
	return true
}

// openGap records that the kind has not been followed since it was last heard of.
func (t *tracker) openGap(cause string) {
	if t.gap != nil || t.cursor == 0 {
		return
	}
	t.gap = &recording.Gap{Kind: t.kind, From: t.heard, Cause: cause, Closure: recording.Open}
	t.emit(t.position(), false, recording.Event{Time: t.now(), Type: recording.GapEvent, Gap: t.gap})
}

// firstList starts following a kind that was not served before.
func (t *tracker) firstList(ctx context.Context) error {
	objects, revision, err := t.server.list(ctx)
	if err != nil {
		return err
	}
	events := append(t.adopt(objects, revision), sourceEvent(t.heard, t.kind, ""))
	t.emit(t.position(), true, events...)
	return nil
}

// sourceEvent says that a kind is recorded, or with whyNot, that it is not.
func sourceEvent(at time.Time, kind recording.Kind, whyNot string) recording.Event {
	return recording.Event{Time: at, Type: recording.SourceEvent, Source: &recording.Source{Kind: kind, Present: whyNot == "", Why: whyNot}}
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
