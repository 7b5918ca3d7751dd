package watch

import (
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/podtrouble"
)

// tickEvery bounds how often all pods are looked over for what time alone changes.
const tickEvery = 15 * time.Second

// podEvents follows the pods of all files. Their history is not kept, so a second
// list is taken as it comes.
func podEvents(files []*File, end time.Time) []recording.Event {
	var entries []entry
	var watches []*watch
	workloads := apiobject.Workloads{}
	for _, f := range files {
		maps.Copy(workloads, f.workloads)
		w := &watch{file: f, final: true}
		for i := range f.entries {
			if e := &f.entries[i]; e.pod != nil {
				entries, w.lastSeen = append(entries, *e), later(w.lastSeen, e.earliest())
			}
		}
		if !w.lastSeen.IsZero() {
			watches = append(watches, w)
		}
	}
	if len(entries) == 0 {
		return nil
	}
	sortByTime(entries)
	ticked := entries[0].at
	present := sourceEvent(recording.KindPod, watches, end)
	present.Time = ticked
	events := []recording.Event{present}
	tracker := podtrouble.Tracker{Workloads: workloads.Find}
	for i := range entries {
		e := &entries[i]
		if e.at.Sub(ticked) >= tickEvery {
			ticked, events = e.at, append(events, tracker.Tick(e.at)...)
		}
		if e.verb == deleted {
			key := podtrouble.Key{Namespace: e.pod.Metadata.Namespace, Name: e.pod.Metadata.Name}
			events = append(events, tracker.Delete(key, e.at, e.at)...)
		} else {
			events = append(events, tracker.Observe(e.pod.API(), e.at)...)
		}
	}
	events = append(events, slices.MaxFunc(watches, byReach).tear(source.NewLedger(recording.KindPod))...)
	return append(events, tracker.Flush(end)...)
}
