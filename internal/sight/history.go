package sight

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Revision is one state of an object.
type Revision[T any] struct {
	// The state was reached between NotBefore and At. They are equal for a change
	// that was seen, and NotBefore is zero for an initial state.
	NotBefore, At time.Time
	// Initial is set for the state in which the object was first listed, and Inferred
	// for one that follows lost history.
	Initial, Inferred bool
	// State is nil once the object is deleted.
	State *T
}

// Date is when the revision was written, going by an API timestamp only where
// nobody saw it happen.
func (r *Revision[T]) Date(stamp time.Time) time.Time {
	if stamp.IsZero() {
		return r.At
	}
	return r.When().Span().Clamp(stamp)
}

// When returns when the state was reached.
func (r *Revision[T]) When() Moment { return Moment{r.NotBefore, r.At} }

// History is an object's revisions, oldest first.
type History[T any] []Revision[T]

// Index finds the revision in force at t, or -1. An initial state holds from
// the beginning, since the first lists of the kinds do not arrive at once.
func (h History[T]) Index(t time.Time) int {
	i := sort.Search(len(h), func(i int) bool { return h[i].At.After(t) }) - 1
	if i < 0 && len(h) > 0 && h[0].Initial {
		return 0
	}
	return i
}

// At returns the state at t, or nil if the object did not exist.
func (h History[T]) At(t time.Time) *T { return h.Before(h.Index(t) + 1) }

// Last returns the final state, or nil.
func (h History[T]) Last() *T { return h.Before(len(h)) }

// Before returns the state that revision i replaced, or nil.
func (h History[T]) Before(i int) *T {
	if i <= 0 {
		return nil
	}
	return h[i-1].State
}

// During returns the revisions that were in force at some time in s.
func (h History[T]) During(s Span) History[T] {
	first := max(h.Index(s.From), 0)
	return h[first:max(first, h.Index(s.To)+1)]
}

// Ever reports whether any of the object's states satisfies holds.
func (h History[T]) Ever(holds func(*T) bool) bool {
	return slices.ContainsFunc(h, func(r Revision[T]) bool { return r.State != nil && holds(r.State) })
}

// Steps returns when the object went from one state to another of which step is true.
func (h History[T]) Steps(step func(before, after *T) bool) []Span {
	var steps []Span
	for i, r := range h {
		if before := h.Before(i); before != nil && r.State != nil && step(before, r.State) {
			steps = append(steps, Span{r.NotBefore, r.At})
		}
	}
	return steps
}

// SpansWhere returns the stretches in which the last state to be seen satisfied holds.
func (h History[T]) SpansWhere(end time.Time, holds func(*T) bool) Spans {
	var spans Spans
	for _, s := range h.Stretches(end, holds, nil) {
		spans = append(spans, Span{s.From, Earlier(s.over(), end)})
	}
	return Union(spans...)
}

// Period is the time for which something was so.
type Period struct {
	Span
	// Open is set if it was still so when it was last seen.
	Open bool
}

// Stretch is a time in which an object's states all had something in common.
type Stretch[T any] struct {
	Period
	// Began is the revision that opened it, and Ended the one that closed it, or nil. Last is its last state.
	Began, Ended *Revision[T]
	Last         *T
	// Revisions are those from Began to Last.
	Revisions History[T]
}

// over is when it had surely ended.
func (s Stretch[T]) over() time.Time { return cmp.Or(s.Ended, &Revision[T]{At: Never}).At }

// When returns the time of the stretch, with the edges that nobody saw.
func (s Stretch[T]) When() Set {
	return Between(Moment{s.Began.NotBefore, s.From}, Moment{s.To, s.over()}, Cause{})
}

// Stretches returns those in which holds was surely true of the object, which was
// last in sight at seen. One ends early if same, which may be nil, is false of two
// states in a row.
func (h History[T]) Stretches(seen time.Time, holds func(*T) bool, same func(a, b *T) bool) []Stretch[T] {
	var all []Stretch[T]
	for i := range h {
		r := &h[i]
		inside := r.State != nil && holds(r.State)
		if n := len(all); n > 0 && all[n-1].Open {
			current := &all[n-1]
			if inside && (same == nil || same(current.Last, r.State)) {
				current.Last, current.Revisions = r.State, h[i-len(current.Revisions):i+1]
				continue
			}
			current.To, current.Ended, current.Open = Later(current.From, r.NotBefore), r, false
		}
		if inside {
			all = append(all, Stretch[T]{Period{Span{r.At, Later(r.At, seen)}, true}, r, nil, r.State, h[i : i+1]})
		}
	}
	return all
}

// Since moves the start of a stretch that nobody saw begin back to a condition's timestamp.
func (s Stretch[T]) Since(condition func(*T) recording.Condition) Stretch[T] {
	s.From = s.Began.Date(condition(s.Began.State).Since)
	return s
}

// Lives returns a stretch for each object that had the name, since one that is made again has another UID.
func (h History[T]) Lives(uid func(*T) string) []Stretch[T] {
	return h.Stretches(Never, func(*T) bool { return true }, func(a, b *T) bool { return uid(a) == uid(b) })
}
