package snapshot

import (
	"maps"
	"path/filepath"
	"regexp"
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

// gatheredBudgets is where a must-gather and an Insights archive keep those of the namespaces that they chose.
var gatheredBudgets = regexp.MustCompile(`(?:^|/)(?:namespaces/[^/]+/policy|config/pdbs)/`)

// lackingBudgets says why the budgets cannot be those of every namespace, or is "".
func (s *Snapshot) lackingBudgets() string {
	if len(s.listed) == 0 {
		return "a must-gather or an Insights archive has only some namespaces' budgets, and lacks users'"
	}
	return apiobject.OfOneNamespace(maps.Keys(s.listed))
}

// addPods keeps each pod once: a must-gather has it in a list and in its own file.
func (s *Snapshot) addPods(f *File) {
	maps.Copy(s.workloads, f.workloads)
	maps.Copy(s.drainErrors, f.drainErrors)
	for _, budget := range f.budgets {
		s.budgets.Put(budget)
		if !gatheredBudgets.MatchString(filepath.ToSlash(f.Name)) {
			s.listed[budget.Namespace] = true
		}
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
	var all []*apiobject.Pod
	for _, p := range s.pods {
		all = append(all, p.Pod)
		onNode[p.Spec.NodeName] = append(onNode[p.Spec.NodeName], p.Pod)
	}
	var events []recording.Event
	for _, o := range s.objects {
		if node := o.State.Node; node != nil && node.Draining {
			drain := s.budgets.Drain(node.Name, onNode[node.Name], slices.Values(all))
			drain.Error = s.drainErrors[node.Name]
			events = append(events, recording.Event{Time: taken, Type: recording.DrainEvent, Drain: drain})
		}
	}
	return append(events, s.budgets.Tight(slices.Values(all), s.lackingBudgets(), taken)...)
}
