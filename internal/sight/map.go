// Package sight says what a recording shows, and how well. It is the only reader of
// gaps, of the kind of input and of where a file ends.
//
// It promises that doubt is a value. However something came to be unseen (a broken
// watch, a torn file, a late start, a log that never holds it), it ends up as a [Set]
// with a sure and a possible part, and a [Cause] for the difference. Sets combine so
// that the truth always lies between the two parts. So whoever fails only on what is
// sure, and passes only on what is not even possible, is never wrong.
package sight

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// ListDelay is how long a first list may take to arrive. An object that is
// listed within it, and has no timestamp to say more, was seen from the start.
const ListDelay = 15 * time.Second

// Map is what one recording shows.
type Map struct {
	// Span is the observed stretch.
	Span

	Versions       History[recording.ClusterVersion]
	Infrastructure *recording.Infrastructure
	Operators      map[string]History[recording.Operator]
	Nodes          map[string]History[recording.Node]
	Pools          map[string]History[recording.Pool]
	// Pods has the pods' events, in order.
	Pods []recording.Event
	// Drains has the looks at each node's drains.
	Drains  map[string]History[recording.Drain]
	Budgets []recording.Budget
	Probes  map[string]History[recording.Probe]
	// PoolsUpdated are the times at which a log says that every pool had been updated.
	PoolsUpdated []time.Time
	// Facts are in the order in which they were stated.
	Facts []recording.Facts
	Notes []string
	// End is the last end record, or nil.
	End *recording.End
	// UnwatchedNamespaces says why, for each namespace whose pods were not seen.
	UnwatchedNamespaces map[string]string
	// Listed is when each kind was first seen.
	Listed map[recording.Kind]time.Time
	// Missing says why the input lacks events of unknown times, if it does.
	Missing []Cause

	stage    func(string) int
	fidelity recording.Fidelity
	sources  map[recording.Kind]recording.Source
	gaps     []gap
	unseen   map[recording.Kind]Set
}

// Of reads a recording. stage gives an operator's place in the order of an update, and
// now, if set, extends a recording that is still being written.
func Of(rec *recording.Recording, stage func(operator string) int, now time.Time) *Map {
	m := &Map{
		UnwatchedNamespaces: map[string]string{},

		stage:    stage,
		fidelity: rec.Header.Fidelity,
		sources:  map[recording.Kind]recording.Source{},
		Listed:   map[recording.Kind]time.Time{},
		unseen:   map[recording.Kind]Set{},
	}
	m.fold(rec.Events, now)
	if m.sources[recording.KindOperator].Partial {
		m.Missing = append(m.Missing, Because(result.CauseNotShown, "the input quotes only some of a log's events"))
	}
	m.gaps = append(m.gaps, m.untrustedSilences()...)
	for i := range m.gaps {
		if m.gaps[i].closure == recording.Open {
			m.gaps[i].To = m.To
		}
	}
	for _, kind := range []recording.Kind{
		recording.KindOperator, recording.KindClusterVersion, recording.KindNode, recording.KindPool, recording.KindPod,
	} {
		m.unseen[kind] = m.findUnseen(kind)
	}
	return m
}

// Fact is something that one kind of input shows throughout, and another never does.
type Fact int

const (
	// Changes are what happened before the last moment. A snapshot lacks them.
	Changes Fact = iota
	// WholeStatus is an object's state as well as what changed in it: its annotations and
	// timestamps, the conditions and versions that stayed as they were, a node's boot ID,
	// and each of the cluster-version operator's messages. A log lacks it.
	WholeStatus
	// NodeList is every node of the cluster, so that they can be counted and a new one known.
	NodeList
	// WorkerPool is the pool that every self-managed cluster has for its workers, even if it
	// is empty. Without it, the other pools do not say what the workers did.
	WorkerPool
)

// Shows reports whether the input holds a fact.
func (m *Map) Shows(f Fact) bool {
	switch f {
	case Changes:
		return m.fidelity != recording.Snapshot
	case WholeStatus:
		return m.fidelity != recording.Changes
	case WorkerPool:
		return m.Pools["worker"] != nil
	default:
		return len(m.Nodes) > 0 && !m.sources[recording.KindNode].Partial
	}
}

// Watched reports whether a kind is in the input. If it is not, why is what its source
// said of that, or "".
func (m *Map) Watched(kind recording.Kind) (watched bool, why string) {
	if source, stated := m.sources[kind]; stated {
		return source.Present, source.Why
	}
	// A healthy pod leaves no event, so only a source can say that pods were watched.
	return !m.Listed[kind].IsZero() && kind != recording.KindPod, ""
}

// Unseen returns the time within the input in which a kind was out of sight. In its
// sure part anything may have happened to any object. Of the rest the outcome was seen,
// and each object's revisions say whether it changed.
func (m *Map) Unseen(kind recording.Kind) Set { return m.unseen[kind] }

func (m *Map) findUnseen(kind recording.Kind) Set {
	var causes []Cause
	if listed := m.Listed[kind]; listed.Sub(m.From) > ListDelay {
		words := fmt.Sprintf("%ss were not seen until %s", kind, text.Clock(listed))
		causes = append(causes, Because(result.CauseLateStart, words).During(Span{m.From, listed}))
	}
	causes = append(causes, m.gapsOf(kind, (*gap).losesHistory)...)
	return Set{Possibly(m.Blind(kind)...).Possible, Possibly(causes...).Possible, causes}
}

// UnseenChanges says when, and why, any object of a kind may have changed without that showing.
func (m *Map) UnseenChanges(kind recording.Kind) []Cause {
	if watched, _ := m.Watched(kind); !watched {
		return []Cause{Because(result.CauseNotWatched, fmt.Sprintf("%ss were not watched", kind))}
	}
	earlier := m.Earlier()
	if !m.Shows(Changes) {
		earlier.To = m.To
	}
	return slices.Concat(m.unseen[kind].Why, m.Missing, []Cause{earlier})
}

// Blind returns the causes of the sure part of Unseen.
func (m *Map) Blind(kind recording.Kind) []Cause { return m.gapsOf(kind, (*gap).blind) }

// Interrupted returns the time in which an object of the kind may have come and gone
// unnoticed. That includes a break after which all were found as they had been.
func (m *Map) Interrupted(kind recording.Kind) Set {
	late := Because(result.CauseLateStart, fmt.Sprintf("%ss were not yet watched", kind))
	breaks := m.gapsOf(kind, func(g *gap) bool { return g.closure != recording.Resumed })
	return Possibly(append(breaks, late.During(Span{m.From.Add(1), m.Listed[kind]}))...)
}

// Earlier returns the cause that stands for all the time before the input.
func (m *Map) Earlier() Cause {
	cause := Because(result.CauseLateStart, "the input starts after the upgrade began")
	if !m.Shows(Changes) {
		cause = Because(result.CauseSnapshot, "a snapshot shows one moment, not what came before it")
	}
	return cause.During(Span{To: m.From.Add(-1)})
}

// BlindAt reports whether a kind was surely out of sight at a moment.
func (m *Map) BlindAt(kind recording.Kind, at time.Time) bool {
	return m.unseen[kind].Sure.Overlaps(At(at))
}

// SeenUntil returns limit, or else the last moment before it at which the kind was in sight.
func (m *Map) SeenUntil(kind recording.Kind, limit time.Time) time.Time {
	if blind := m.unseen[kind].Sure.Overlapping(At(limit)); len(blind) > 0 {
		return blind[0].From.Add(-1)
	}
	return limit
}

// UnchangedUntil returns the last moment up to limit at which an object is known to
// have been in its state of that time, or zero.
func UnchangedUntil[T any](m *Map, kind recording.Kind, h History[T], limit time.Time) time.Time {
	if len(h) == 0 || h[0].Initial && h[0].At.After(limit) {
		return time.Time{}
	}
	seen, i := m.SeenUntil(kind, limit), h.Index(limit)
	switch {
	case i+1 < len(h):
		return Earlier(seen, h[i+1].NotBefore)
	case len(m.Missing) > 0: // Its next event may be among those.
		return Earlier(seen, h[i].At)
	}
	return seen
}

// Seen returns how much of s is not lost history of the kind.
func (m *Map) Seen(kind recording.Kind, s Span) time.Duration {
	return Spans{s}.Minus(m.unseen[kind].Possible).Total()
}

// Moment returns when something that is dated at happened. Across lost history, things
// are dated by timestamps with whole seconds. A gap that is still open has dated nothing.
func (m *Map) Moment(at time.Time) Moment {
	for kind, unseen := range m.unseen {
		if !unseen.Possible.Overlaps(At(at)) {
			continue
		}
		if since, _ := m.Lost(kind); since.IsZero() || at.Before(since) {
			return Moment{at.Add(-time.Second), at.Add(time.Second)}
		}
	}
	return Exactly(at)
}
