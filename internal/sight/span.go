package sight

import (
	"slices"
	"sort"
	"time"
)

// Never is later than anything that happens. The zero time is earlier than anything.
var Never = time.Date(9000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Span is a stretch of time, both ends included.
type Span struct{ From, To time.Time }

// At returns the span of one instant.
func At(t time.Time) Span { return Span{t, t} }

// Until returns the span of a state that began at from and was replaced at end. A
// state that was replaced at once still has its instant.
func Until(from, end time.Time) Span { return Span{from, Later(from, end.Add(-1))} }

// Duration is the span's length.
func (s Span) Duration() time.Duration { return s.To.Sub(s.From) }

// Contains reports whether t lies in the span. The zero Span contains nothing.
func (s Span) Contains(t time.Time) bool {
	return !s.To.IsZero() && !t.Before(s.From) && !t.After(s.To)
}

// Overlaps reports whether the spans share a moment.
func (s Span) Overlaps(o Span) bool { return !s.From.After(o.To) && !o.From.After(s.To) }

// Intersect returns what two overlapping spans share.
func (s Span) Intersect(o Span) Span { return Span{Later(s.From, o.From), Earlier(s.To, o.To)} }

// Clamp returns the moment of the span that is nearest to t.
func (s Span) Clamp(t time.Time) time.Time { return Later(s.From, Earlier(t, s.To)) }

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Spans are in order, and no two touch. Union makes them so.
type Spans []Span

// Union joins the spans that touch, and drops those that end before they begin.
func Union(spans ...Span) Spans {
	sorted := slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return s.To.Before(s.From) })
	slices.SortFunc(sorted, func(a, b Span) int { return a.From.Compare(b.From) })
	var joined Spans
	for _, span := range sorted {
		if n := len(joined); n > 0 && !span.From.After(joined[n-1].To.Add(1)) {
			joined[n-1].To = Later(joined[n-1].To, span.To)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// Overlapping returns those of the spans that share a moment with o.
func (s Spans) Overlapping(o Span) Spans {
	first := sort.Search(len(s), func(i int) bool { return !s[i].To.Before(o.From) })
	end := sort.Search(len(s), func(i int) bool { return s[i].From.After(o.To) })
	return s[first:max(first, end)]
}

// Overlaps reports whether any of the spans shares a moment with o.
func (s Spans) Overlaps(o Span) bool { return len(s.Overlapping(o)) > 0 }

// And returns the time that is in both.
func (s Spans) And(other Spans) Spans {
	var shared Spans
	for _, span := range s {
		for _, o := range other.Overlapping(span) {
			shared = append(shared, span.Intersect(o))
		}
	}
	return shared
}

// Or returns the time that is in either.
func (s Spans) Or(other Spans) Spans { return Union(slices.Concat(s, other)...) }

// Minus returns the time that is not in cuts.
func (s Spans) Minus(cuts Spans) Spans {
	var rest Spans
	for _, span := range s {
		for _, cut := range cuts.Overlapping(span) {
			if span.From.Before(cut.From) {
				rest = append(rest, Span{span.From, cut.From.Add(-1)})
			}
			span.From = cut.To.Add(1)
		}
		if !span.From.After(span.To) {
			rest = append(rest, span)
		}
	}
	return rest
}

// Extended returns the spans, each going on for d longer.
func (s Spans) Extended(d time.Duration) Spans {
	longer := slices.Clone(s)
	for i := range longer {
		longer[i].To = longer[i].To.Add(d)
	}
	return Union(longer...)
}

// Longest is the length of the longest span. Like Total, it rounds away the
// nanosecond that Minus and Until take off an edge.
func (s Spans) Longest() time.Duration {
	var longest time.Duration
	for _, span := range s {
		longest = max(longest, span.Duration())
	}
	return longest.Round(time.Microsecond)
}

// Total is the length of all the spans together.
func (s Spans) Total() time.Duration {
	var total time.Duration
	for _, span := range s {
		total += span.Duration().Round(time.Microsecond)
	}
	return total
}
