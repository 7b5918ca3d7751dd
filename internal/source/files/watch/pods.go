package watch

import (
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/podtrouble"
)

// tickEvery bounds how often all pods are looked over for what time alone changes.
const tickEvery = 15 * time.Second

// podEvents is given the pods' entries by time.
func podEvents(entries []entry, workloads apiobject.Workloads, end time.Time) []recording.Event {
	if len(entries) == 0 {
		return nil
	}
	ticked := entries[0].at
	events := []recording.Event{apiobject.PodsPresent(ticked)}
	tracker := podtrouble.Tracker{Workloads: workloads.Find}
	for i := range entries {
		e := &entries[i]
		if e.at.Sub(ticked) >= tickEvery {
			ticked, events = e.at, append(events, tracker.Tick(e.at)...)
		}
		if e.verb == deleted {
			events = append(events, tracker.Delete(podtrouble.Key{Namespace: e.pod.Metadata.Namespace, Name: e.pod.Metadata.Name}, e.at, e.at)...)
		} else {
			events = append(events, tracker.Observe(e.pod.API(), e.at)...)
		}
	}
	return append(events, tracker.Flush(end)...)
}
