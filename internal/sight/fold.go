package sight

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// RaceWindow is how far apart two watches may deliver neighbouring writes, or
// whole-second timestamps may date them.
const RaceWindow = 2 * time.Second

func (m *Map) fold(events []recording.Event, now time.Time) {
	m.Operators = map[string]History[recording.Operator]{}
	m.Nodes = map[string]History[recording.Node]{}
	m.Pools = map[string]History[recording.Pool]{}
	m.Drains = map[string]History[recording.Drain]{}
	m.Probes = map[string]History[recording.Probe]{}
	times := causalTimes(events)
	if len(times) > 0 {
		m.Span = Span{slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)}
	}
	noted := map[string]bool{}
	for i, at := range times {
		e := &events[i]
		// The first lists of the kinds never arrive quite at once.
		if e.Type == recording.Initial && at.Sub(m.From) <= RaceWindow {
			at = m.From
		}
		if kind, _ := e.Object(); kind != "" && m.Listed[kind].IsZero() {
			m.Listed[kind] = m.From // One that opens with a creation had an empty list.
			if e.Type == recording.Initial {
				m.Listed[kind] = at
			}
		}
		m.add(e, at)
		if e.Note != "" && !noted[e.Note] {
			m.Notes, noted[e.Note] = append(m.Notes, e.Note), true
			if e.Incomplete {
				m.Missing = append(m.Missing, Because(result.CauseNotShown, strings.TrimSuffix(e.Note, ".")))
			}
		}
	}
	m.To = Later(m.To, now)
}

func (m *Map) add(e *recording.Event, at time.Time) {
	switch {
	case e.Operator != nil:
		m.Operators[e.Operator.Name] = extend(m.Operators[e.Operator.Name], e, at, e.Operator)
	case e.ClusterVersion != nil:
		m.Versions = extend(m.Versions, e, at, e.ClusterVersion)
	case e.Node != nil:
		m.Nodes[e.Node.Name] = extend(m.Nodes[e.Node.Name], e, at, e.Node)
	case e.Pool != nil:
		m.Pools[e.Pool.Name] = extend(m.Pools[e.Pool.Name], e, at, e.Pool)
	case e.Pod != nil:
		m.Pods = append(m.Pods, recording.Event{Time: at, Type: e.Type, Pod: e.Pod})
	case e.Drain != nil:
		m.Drains[e.Drain.Node] = extend(m.Drains[e.Drain.Node], e, at, e.Drain)
	case e.Probe != nil:
		m.Probes[e.Probe.Name] = append(m.Probes[e.Probe.Name], Revision[recording.Probe]{At: at, State: e.Probe})
	case e.Budget != nil:
		m.Budgets = append(m.Budgets, *e.Budget)
	case e.Infrastructure != nil && e.Type != recording.Deleted:
		m.Infrastructure = e.Infrastructure
	case e.Gap != nil:
		m.addGap(e.Gap, at)
	case e.Source != nil && e.Source.Namespace != "":
		delete(m.UnwatchedNamespaces, e.Source.Namespace)
		if !e.Source.Present {
			m.UnwatchedNamespaces[e.Source.Namespace] = e.Source.Why
		}
	case e.Source != nil:
		m.sources[e.Source.Kind] = *e.Source
	case e.Facts != nil:
		m.Facts = append(m.Facts, *e.Facts)
	case e.End != nil:
		m.End = e.End
	case e.Type == recording.PoolsUpdatedEvent:
		m.PoolsUpdated = append(m.PoolsUpdated, at)
	}
}

func extend[T any](h History[T], e *recording.Event, at time.Time, state *T) History[T] {
	r := Revision[T]{At: at, Inferred: e.Origin == recording.Inferred, State: state}
	if len(h) > 0 {
		r.At = Later(at, h[len(h)-1].At)
	}
	r.Initial = e.Type == recording.Initial && len(h) == 0
	if !r.Initial {
		r.NotBefore = Earlier(cmp.Or(e.NotBefore, r.At).UTC(), r.At)
	}
	if e.Type == recording.Deleted {
		r.State = nil
	}
	return append(h, r)
}

// causalTimes returns each event's time, put in the order of revisions: each kind has
// its own watch, so a write can arrive just after one that it caused.
func causalTimes(events []recording.Event) []time.Time {
	times := make([]time.Time, len(events))
	var ordered []int
	for i := range events {
		e := &events[i]
		times[i] = e.Time.UTC()
		if e.Revision != 0 && e.Type != recording.Initial && e.Origin != recording.Inferred && e.Pod == nil {
			ordered = append(ordered, i)
		}
	}
	slices.SortStableFunc(ordered, func(a, b int) int { return cmp.Compare(events[a].Revision, events[b].Revision) })
	raced := func(this, next int) bool { return Span{times[next], times[next].Add(RaceWindow)}.Contains(times[this]) }
	for k := 1; k < len(ordered); k++ { // A recovered write is dated early, by a timestamp of whole seconds.
		if this, next := ordered[k-1], ordered[k]; events[next].Origin == recording.Recovered && raced(this, next) {
			times[next] = times[this].Add(time.Microsecond)
		}
	}
	for k := len(ordered) - 1; k > 0; k-- {
		if this, next := ordered[k-1], ordered[k]; raced(this, next) {
			times[this] = times[next].Add(-time.Microsecond)
		}
	}
	return times
}
