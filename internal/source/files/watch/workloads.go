package watch

import (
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

// workloadEvents follows the pods and the budgets of all files, and looks at each stalled drain as
// the recorder would have. Their history is not kept, so a second list is taken as it comes.
func workloadEvents(files []*File, nodeEvents []recording.Event, end time.Time) (events []recording.Event) {
	var due []*entry
	var objects []*apiobject.Object
	var podWatches []*watch
	withOperators := false
	for _, f := range files {
		pods, judgeable := &watch{file: f, final: true}, f.Judgeable()
		for _, e := range f.entries {
			if e.isWorkload() {
				due, objects = append(due, e), append(objects, &e.Object)
			}
			if e.Kind == recording.KindPod {
				pods.lastSeen = source.Later(pods.lastSeen, e.earliest())
			}
			withOperators = withOperators || judgeable && e.Kind == recording.KindBudget
		}
		if !pods.lastSeen.IsZero() {
			podWatches = append(podWatches, pods)
		}
	}
	if len(due) == 0 {
		return nil
	}
	slices.SortStableFunc(due, byTime)
	workloads, last := apiobject.NewWorkloads(objects), due[len(due)-1].at
	advance := func(to time.Time) {
		for ; len(due) > 0 && !due[0].at.After(to); due = due[1:] {
			events = append(events, workloads.Take(&due[0].Object, due[0].verb == deleted, due[0].at)...)
		}
	}
	var active []*stall
	var now time.Time
	for waiting := stalls(nodeEvents, end); len(waiting) > 0 || len(active) > 0 && len(due) > 0; {
		// The next look is at the next stall's start, or after the next change.
		if len(active) > 0 && len(due) > 0 {
			now = source.Later(now.Add(lookEvery), due[0].at)
		} else {
			now = waiting[0].from
		}
		if len(waiting) > 0 && !waiting[0].from.After(now) {
			now, active, waiting = waiting[0].from, append(active, waiting[0]), waiting[1:]
		}
		active = slices.DeleteFunc(active, func(s *stall) bool { return now.After(s.to) })
		advance(now)
		for _, s := range active {
			if look := workloads.Drain(s.node); !reflect.DeepEqual(look, s.last) {
				s.last, events = look, append(events, recording.Event{Time: now, Type: recording.DrainEvent, Drain: look})
			}
		}
	}
	advance(last)
	if len(podWatches) > 0 {
		events = append(events, slices.MaxFunc(podWatches, byReach).tear(source.NewLedger(recording.KindPod), time.Time{})...)
		events = append(events, sourceEvent(recording.KindPod, podWatches, end))
	}
	if withOperators { // No watch of one namespace has those.
		return append(events, workloads.End("", end)...)
	}
	return append(events, workloads.End(apiobject.OfOneNamespace(objects), end)...)
}
