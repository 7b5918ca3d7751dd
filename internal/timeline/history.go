package timeline

import (
	"sort"
	"time"
)

// revision is one state of an object.
type revision[T any] struct {
	// The state was reached between notBefore and at. They are equal for a
	// change that was seen, and notBefore is zero for an initial state.
	notBefore, at     time.Time
	initial, inferred bool
	// state is nil once the object is deleted.
	state *T
}

// date is when the revision was written, going by an API timestamp only where
// nobody saw it happen.
func (r *revision[T]) date(stamp time.Time) time.Time {
	if stamp.IsZero() {
		return r.at
	}
	return Span{r.notBefore, r.at}.clamp(stamp)
}

// history is an object's revisions, oldest first.
type history[T any] []revision[T]

// index finds the revision in force at t, or -1. An initial state holds from
// the beginning, since the first lists of the kinds do not arrive at once.
func (h history[T]) index(t time.Time) int {
	i := sort.Search(len(h), func(i int) bool { return h[i].at.After(t) }) - 1
	if i < 0 && len(h) > 0 && h[0].initial {
		return 0
	}
	return i
}

// at returns the state at t, or nil if the object did not exist.
func (h history[T]) at(t time.Time) *T {
	if i := h.index(t); i >= 0 {
		return h[i].state
	}
	return nil
}

// last returns the final state, or nil.
func (h history[T]) last() *T {
	if len(h) == 0 {
		return nil
	}
	return h[len(h)-1].state
}

// before returns the state that revision i replaced, or nil.
func (h history[T]) before(i int) *T {
	if i <= 0 {
		return nil
	}
	return h[i-1].state
}

// during bounds the revisions that were in force at some time in s.
func (h history[T]) during(s Span) (first, end int) {
	return max(h.index(s.From), 0), h.index(s.To) + 1
}

// spansWhere returns the stretches in which the state satisfied holds.
func (h history[T]) spansWhere(end time.Time, holds func(*T) bool) []Span {
	var spans []Span
	open := false
	for _, r := range h {
		switch now := r.state != nil && holds(r.state); {
		case now && !open:
			spans, open = append(spans, Span{r.at, end}), true
		case !now && open:
			spans[len(spans)-1].To, open = r.at, false
		}
	}
	return spans
}
