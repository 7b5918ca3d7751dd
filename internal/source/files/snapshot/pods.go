package snapshot

import (
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/podtrouble"
)

type pod struct {
	*apiobject.Pod
	// newest is its newest timestamp.
	newest time.Time
}

// addPods keeps each pod once: a must-gather has it in a list and in its own file.
func (s *Snapshot) addPods(f *File) {
	maps.Copy(s.workloads, f.workloads)
	for _, p := range f.pods {
		if before, known := s.pods[p.Key()]; !known || !p.newest.Before(before.newest) {
			s.pods[p.Key()] = p
		}
	}
}

// podEvents has the pods that are in trouble.
func (s *Snapshot) podEvents(taken time.Time) []recording.Event {
	if len(s.pods) == 0 {
		return nil
	}
	events := []recording.Event{apiobject.PodsPresent(taken)}
	tracker := podtrouble.Tracker{Workloads: s.workloads.Find}
	for _, key := range slices.Sorted(maps.Keys(s.pods)) {
		for _, e := range tracker.Observe(s.pods[key].API(), taken) {
			e.Type = recording.Initial
			events = append(events, e)
		}
	}
	return events
}
