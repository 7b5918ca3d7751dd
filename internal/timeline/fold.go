package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// folded is the events sorted out by object.
type folded struct {
	span           Span
	versions       history[recording.ClusterVersion]
	infrastructure *recording.Infrastructure
	operators      map[string]history[recording.Operator]
	nodes          map[string]history[recording.Node]
	pools          map[string]history[recording.Pool]
	pods           podFolder
	drains         map[string]history[recording.Drain]
	budgets        []recording.Budget
	gaps           []Gap
	// listed is when each kind was first listed.
	listed         map[recording.Kind]time.Time
	sources        map[recording.Kind]recording.Source
	facts          recording.Facts
	notes, missing []string
	noted          map[string]bool
	end            *recording.End
}

func fold(events []recording.Event, now time.Time) *folded {
	f := &folded{
		operators: map[string]history[recording.Operator]{},
		nodes:     map[string]history[recording.Node]{},
		pools:     map[string]history[recording.Pool]{},
		drains:    map[string]history[recording.Drain]{},
		noted:     map[string]bool{},
		listed:    map[recording.Kind]time.Time{},
		sources:   map[recording.Kind]recording.Source{},
	}
	times := causalTimes(events)
	if len(times) > 0 {
		f.span = Span{slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)}
	}
	for i, at := range times {
		e := &events[i]
		// The first lists of the kinds never arrive quite at once.
		if e.Type == recording.Initial && at.Sub(f.span.From) <= raceWindow {
			at = f.span.From
		}
		f.noteListed(e, at)
		f.add(e, at)
	}
	f.span.To = later(f.span.To, now)
	for i := range f.gaps {
		if f.gaps[i].Closure == recording.Open {
			f.gaps[i].To = f.span.To
		}
	}
	return f
}

// noteListed takes a kind that opens with a creation to have had an empty list.
func (f *folded) noteListed(e *recording.Event, at time.Time) {
	kind, _ := e.Object()
	if kind == "" || !f.listed[kind].IsZero() {
		return
	}
	f.listed[kind] = f.span.From
	if e.Type == recording.Initial {
		f.listed[kind] = at
	}
}

func (f *folded) add(e *recording.Event, at time.Time) {
	switch {
	case e.Operator != nil:
		f.operators[e.Operator.Name] = extend(f.operators[e.Operator.Name], e, at, e.Operator)
	case e.ClusterVersion != nil:
		f.versions = extend(f.versions, e, at, e.ClusterVersion)
	case e.Node != nil:
		f.nodes[e.Node.Name] = extend(f.nodes[e.Node.Name], e, at, e.Node)
	case e.Pool != nil:
		f.pools[e.Pool.Name] = extend(f.pools[e.Pool.Name], e, at, e.Pool)
	case e.Pod != nil:
		f.pods.add(e, at)
	case e.Drain != nil:
		f.drains[e.Drain.Node] = extend(f.drains[e.Drain.Node], e, at, e.Drain)
	case e.Budget != nil:
		f.budgets = append(f.budgets, *e.Budget)
	case e.Infrastructure != nil && e.Type != recording.Deleted:
		f.infrastructure = e.Infrastructure
	case e.Gap != nil:
		f.addGap(e.Gap, at)
	case e.Source != nil && e.Source.Namespace != "":
		f.pods.addSource(e.Source)
	case e.Source != nil:
		f.sources[e.Source.Kind] = *e.Source
	case e.Facts != nil:
		f.facts = overlay(f.facts, *e.Facts)
	case e.End != nil:
		f.end = e.End
	case e.Note != "" && !f.noted[e.Note]:
		f.noted[e.Note] = true
		f.notes = append(f.notes, e.Note)
		if e.Incomplete {
			f.missing = append(f.missing, e.Note)
		}
	}
}

func extend[T any](h history[T], e *recording.Event, at time.Time, state *T) history[T] {
	r := revision[T]{at: at, inferred: e.Origin == recording.Inferred, state: state}
	if len(h) > 0 {
		r.at = later(at, h[len(h)-1].at)
	}
	r.initial = e.Type == recording.Initial && len(h) == 0
	if !r.initial {
		r.notBefore = earlier(cmp.Or(e.NotBefore, r.at).UTC(), r.at)
	}
	if e.Type == recording.Deleted {
		r.state = nil
	}
	return append(h, r)
}

// raceWindow is how far apart two watches may deliver neighbouring writes, or
// whole-second timestamps may date them.
const raceWindow = 2 * time.Second

// causalTimes returns each event's time, corrected by revision: each kind has
// its own watch, so a write can arrive just after one that it caused. A write
// happened no later than any write with a higher revision was seen.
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
	for k := len(ordered) - 2; k >= 0; k-- {
		this, next := ordered[k], ordered[k+1]
		if late := times[this].Sub(times[next]); late >= 0 && late <= raceWindow {
			times[this] = times[next].Add(-time.Microsecond)
		}
	}
	return times
}
