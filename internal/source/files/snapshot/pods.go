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
	for _, budget := range f.budgets {
		s.budgets.Put(budget)
	}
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

// drainEvents has what holds up each drain, and the budgets that would hold up any.
func (s *Snapshot) drainEvents(taken time.Time) []recording.Event {
	onNode := map[string][]*apiobject.Pod{}
	for _, p := range s.pods {
		onNode[p.Spec.NodeName] = append(onNode[p.Spec.NodeName], p.Pod)
	}
	var events []recording.Event
	for _, o := range s.objects {
		if node := o.State.Node; node != nil && node.Draining {
			drain := s.budgets.Drain(node.Name, onNode[node.Name])
			events = append(events, recording.Event{Time: taken, Type: recording.DrainEvent, Drain: drain})
		}
	}
	return append(events, s.budgets.Strict(taken)...)
}
