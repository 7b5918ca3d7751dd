package watch

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
)

// lookEvery is how often a stalled drain is looked at, if a pod or a budget has changed.
const lookEvery = 5 * time.Second

// stall is the part of a drain in which its node's pods are looked at.
type stall struct {
	node     string
	from, to time.Time
	// last is the last look that was recorded, or nil.
	last *recording.Drain
}

// stalls finds them, in order, in the events of the nodes.
func stalls(nodeEvents []recording.Event, end time.Time) []*stall {
	var all []*stall
	current := map[string]*stall{}
	for i := range nodeEvents {
		e := &nodeEvents[i]
		if e.Node == nil {
			continue
		}
		draining, s := e.Node.Draining && e.Type != recording.Deleted, current[e.Node.Name]
		if draining && s == nil {
			s = &stall{node: e.Node.Name, from: e.Time.Add(source.StalledDrain), to: end}
			all, current[s.node] = append(all, s), s
		} else if !draining && s != nil {
			s.to = e.Time
			delete(current, s.node)
		}
	}
	return slices.DeleteFunc(all, func(s *stall) bool { return s.from.After(s.to) })
}

// workload is the pods and the budgets at one moment of a stream.
type workload struct {
	// due are the entries that are yet to come, in order.
	due     []*entry
	pods    map[string]*apiobject.Pod
	onNode  map[string]map[string]*apiobject.Pod
	budgets apiobject.Budgets
}

func (w *workload) advance(to time.Time) {
	for len(w.due) > 0 && !w.due[0].at.After(to) {
		e := w.due[0]
		w.due = w.due[1:]
		switch {
		case e.pod != nil:
			w.putPod(e.pod, e.verb == deleted)
		case e.verb == deleted:
			delete(w.budgets[e.budget.Namespace], e.budget.Name)
		default:
			w.budgets.Put(e.budget)
		}
	}
}

func (w *workload) putPod(pod *apiobject.Pod, gone bool) {
	key, node := pod.Key(), pod.Spec.NodeName
	if before := w.pods[key]; before != nil {
		delete(w.onNode[before.Spec.NodeName], key)
		delete(w.pods, key)
	}
	if gone {
		return
	}
	if w.onNode[node] == nil {
		w.onNode[node] = map[string]*apiobject.Pod{}
	}
	w.pods[key], w.onNode[node][key] = pod, pod
}

// drainEvents looks at each stalled drain as the recorder would have, and ends with
// the budgets that would refuse another.
func drainEvents(files []*File, nodeEvents []recording.Event, end time.Time) []recording.Event {
	waiting := stalls(nodeEvents, end)
	w := workload{
		pods: map[string]*apiobject.Pod{}, onNode: map[string]map[string]*apiobject.Pod{}, budgets: apiobject.Budgets{},
	}
	for _, f := range files {
		for i := range f.entries {
			if e := &f.entries[i]; e.budget != nil || e.pod != nil {
				w.due = append(w.due, e)
			}
		}
	}
	if len(w.due) == 0 {
		return nil
	}
	slices.SortStableFunc(w.due, func(a, b *entry) int { return a.at.Compare(b.at) })

	var events []recording.Event
	var active []*stall
	var now time.Time
	for len(waiting) > 0 || len(active) > 0 && len(w.due) > 0 {
		// The next look is at the next stall's start, or after the next change.
		if len(active) > 0 && len(w.due) > 0 {
			now = later(now.Add(lookEvery), w.due[0].at)
		} else {
			now = waiting[0].from
		}
		if len(waiting) > 0 && !waiting[0].from.After(now) {
			now, active, waiting = waiting[0].from, append(active, waiting[0]), waiting[1:]
		}
		active = slices.DeleteFunc(active, func(s *stall) bool { return now.After(s.to) })
		w.advance(now)
		for _, s := range active {
			look := w.budgets.Drain(s.node, slices.Collect(maps.Values(w.onNode[s.node])), maps.Values(w.pods))
			if !reflect.DeepEqual(look, s.last) {
				s.last = look
				events = append(events, recording.Event{Time: now, Type: recording.DrainEvent, Drain: look})
			}
		}
	}
	w.advance(end)
	lacking := ""
	if !slices.ContainsFunc(files, (*File).hasWholeCluster) {
		lacking = apiobject.OfOneNamespace(maps.Keys(w.budgets))
	}
	return append(events, w.budgets.Tight(maps.Values(w.pods), lacking, end)...)
}

// hasWholeCluster reports whether the budgets were watched with the operators, which no watch of one namespace is.
func (f *File) hasWholeCluster() bool {
	return f.Judgeable() && slices.ContainsFunc(f.entries, func(e entry) bool { return e.budget != nil })
}
