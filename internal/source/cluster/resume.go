package cluster

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

const notRunning = "the monitor was not running"

// resume puts the trackers where an earlier recorder's events left them.
func (r *Recorder) resume(events []recording.Event) {
	trackers := map[recording.Kind]*tracker{}
	for _, w := range r.watchers {
		trackers[w.Kind] = w.tracker
	}
	for i := range events {
		e := &events[i]
		r.client.Clock.ContinueFrom(e.Time)
		for _, cursor := range e.Cursors {
			if t := trackers[cursor.Kind]; t != nil {
				t.Cursor, t.LastSync = cursor.Revision, cursor.Time
			}
		}
		kind, _ := e.Object()
		if e.Gap != nil {
			kind = e.Gap.Kind
		}
		if t := trackers[kind]; t != nil {
			t.inherit(e)
		}
	}
	for _, w := range r.watchers {
		r.advance(w.position())
	}
	r.pods.restore(events)
	r.drains.notice(events)
	r.fresh = !slices.ContainsFunc(r.watchers, func(w *watcher) bool { return w.Cursor != 0 })
}

func (t *tracker) inherit(e *recording.Event) {
	t.Inherit(e)
	// A first list counts only once the heartbeat behind it shows it to be whole.
	if t.Cursor != 0 && e.Revision > t.Cursor {
		t.Cursor, t.LastSync = e.Revision, source.Later(t.LastSync, e.Time)
	}
}

// openResumeGaps marks the time since the earlier recorder as a gap like any other.
func (r *Recorder) openResumeGaps() {
	for _, w := range r.watchers {
		w.openGap(notRunning)
	}
}
