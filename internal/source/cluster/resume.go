package cluster

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

const notRunning = "the monitor was not running"

// resume puts the trackers where an earlier recorder's events left them.
func (r *Recorder) resume(events []recording.Event) {
	trackers := map[recording.Kind]*tracker{}
	for _, w := range r.watchers {
		trackers[w.kind] = w.tracker
	}
	for i := range events {
		e := &events[i]
		r.client.Clock.ContinueFrom(e.Time)
		for _, cursor := range e.Cursors {
			if t := trackers[cursor.Kind]; t != nil {
				t.cursor, t.heard = cursor.Revision, cursor.Time
			}
		}
		if e.Gap != nil && trackers[e.Gap.Kind] != nil {
			t := trackers[e.Gap.Kind]
			if t.gap = nil; e.Gap.Closure == recording.Open {
				t.gap = e.Gap
			}
		}
		if kind, _ := e.Object(); trackers[kind] != nil {
			trackers[kind].restore(e)
		}
	}
	for _, w := range r.watchers {
		r.advance(w.position())
	}
	r.pods.restore(events)
	r.fresh = !slices.ContainsFunc(r.watchers, func(w *watcher) bool { return w.cursor != 0 })
}

func (t *tracker) restore(e *recording.Event) {
	if e.Type == recording.Deleted {
		delete(t.known, nameOf(e))
	} else {
		t.known[nameOf(e)] = e
	}
	// A first list counts only once the heartbeat behind it shows it to be whole.
	if t.cursor != 0 && e.Revision > t.cursor {
		t.cursor, t.heard = e.Revision, latest(t.heard, e.Time)
	}
}

// openResumeGaps marks the time since the earlier recorder as a gap like any other.
func (r *Recorder) openResumeGaps() {
	for _, w := range r.watchers {
		w.openGap(notRunning)
	}
}
