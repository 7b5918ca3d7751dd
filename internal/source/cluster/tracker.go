package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// tracker keeps the ledger of one kind in step with the server. It decides what
// is written, and leaves to its watcher when.
type tracker struct {
	*source.Ledger
	server server
	now    func() time.Time
	// emit writes events, and the position that they lead to.
	emit func(position recording.Cursor, checkpoint bool, events ...recording.Event)
	// All kinds share these.
	lag      *stampLag
	restores *restores

	// written holds each object's last managedFields time.
	written map[string]time.Time
	// restoresRecorded counts the restores that this kind has recorded.
	restoresRecorded int
	// walk is what has been read back so far for the present gap.
	walk *walker
}

func (t *tracker) position() recording.Cursor {
	return recording.Cursor{Kind: t.Kind, Revision: t.Cursor, Time: t.LastSync}
}

// adopt takes a first list as the initial state.
func (t *tracker) adopt(objects []source.Object, revision uint64) []recording.Event {
	t.Cursor, t.LastSync = revision, t.now()
	t.restoresRecorded, _ = t.restores.share(false, 0, t.LastSync)
	t.noteWritten(objects)
	events := make([]recording.Event, 0, len(objects))
	for _, object := range objects {
		events = append(events, t.Adopt(object, t.LastSync)...)
	}
	return events
}

// noteWritten is given a list.
func (t *tracker) noteWritten(objects []source.Object) {
	t.written = make(map[string]time.Time, len(objects))
	for _, object := range objects {
		t.written[object.Meta().Name] = object.Written
	}
}

// observe records a change that a watch delivered, and reports whether it
// shows the watch to be alive: a server that is cut off from etcd goes on
// sending bookmarks, but they don't advance.
func (t *tracker) observe(c change) bool {
	if c.Revision <= t.Cursor {
		return false
	}
	at := t.now()
	var events []recording.Event
	if !c.bookmark {
		at = t.date(c.Change, at)
		events = t.Observe(c.Change, at)
	}
	t.Cursor, t.LastSync = c.Revision, at
	t.emit(t.position(), false, events...)
	return true
}

// date returns when a write was delivered or, if it was held up on the way by a
// stalled server or by this process being paused, when it was made.
func (t *tracker) date(c source.Change, delivered time.Time) time.Time {
	name := c.Meta().Name
	if c.Deleted {
		delete(t.written, name)
		return delivered
	}
	// A write that only removes a field can leave the timestamp as it was.
	stamped := c.Written.After(t.written[name])
	flipped := !slices.Equal(source.Conditions(t.Known(name)), source.Conditions(&c.State))
	t.written[name] = c.Written
	lag, known := t.lag.usual()
	// A second write within one second keeps the timestamp too, and still shows that it is on time.
	if stamped || flipped && delivered.Sub(c.Written).Abs() < source.StampSlack {
		t.lag.add(c.Written, delivered)
	}
	written := c.Written.Add(lag)
	late := delivered.Sub(written) > source.StampSlack && !written.Before(t.LastSync.Truncate(time.Second))
	if known && late && (stamped || flipped) {
		return source.Later(written, t.LastSync.Add(time.Millisecond))
	}
	return delivered
}

// openGap records that the kind has not been followed since it was last seen.
func (t *tracker) openGap(cause string) {
	if events := t.OpenGap(cause, t.now()); len(events) > 0 {
		t.emit(t.position(), false, events...)
	}
}

// restateGap gives the open gap a better cause. A token that expires ends a watch like any
// other break, and only the next request shows why.
func (t *tracker) restateGap(cause string) {
	if t.Gap == nil || t.Gap.Cause == cause {
		return
	}
	restated := *t.Gap
	restated.Cause, t.Gap = cause, &restated
	t.emit(t.position(), false, recording.Event{Time: t.now(), Type: recording.GapEvent, Gap: t.Gap})
}

// firstList starts following a kind that was not served before.
func (t *tracker) firstList(ctx context.Context) error {
	objects, revision, err := t.server.list(ctx)
	if err != nil {
		return err
	}
	events := append(t.adopt(objects, revision), sourceEvent(t.LastSync, t.Kind, ""))
	t.emit(t.position(), true, events...)
	return nil
}

// sourceEvent says that a kind is recorded, or with whyNot, that it is not.
func sourceEvent(at time.Time, kind recording.Kind, whyNot string) recording.Event {
	return recording.Event{
		Time:   at,
		Type:   recording.SourceEvent,
		Source: &recording.Source{Kind: kind, Present: whyNot == "", Why: whyNot},
	}
}
