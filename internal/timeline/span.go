package timeline

import (
	"slices"
	"time"
)

// Span is a stretch of time, both ends included.
type Span struct{ From, To time.Time }

// Duration is the span's length.
func (s Span) Duration() time.Duration { return s.To.Sub(s.From) }

// Contains reports whether t lies in the span. The zero Span contains nothing.
func (s Span) Contains(t time.Time) bool {
	return !s.To.IsZero() && !t.Before(s.From) && !t.After(s.To)
}

// Overlaps reports whether the spans share a moment.
func (s Span) Overlaps(o Span) bool { return !s.From.After(o.To) && !o.From.After(s.To) }

// Intersect returns what two overlapping spans share.
func (s Span) Intersect(o Span) Span { return Span{later(s.From, o.From), earlier(s.To, o.To)} }

// Minus returns the parts of the span that lie outside all of cuts.
func (s Span) Minus(cuts []Span) []Span {
	var overlapping, rest []Span
	for _, cut := range cuts {
		if cut.Overlaps(s) {
			overlapping = append(overlapping, cut)
		}
	}
	if len(overlapping) == 0 {
		return []Span{s}
	}
	slices.SortFunc(overlapping, func(a, b Span) int { return a.From.Compare(b.From) })
	from := s.From
	for _, cut := range overlapping {
		if from.Before(cut.From) {
			rest = append(rest, Span{from, cut.From})
		}
		from = later(from, cut.To)
	}
	if from.Before(s.To) {
		rest = append(rest, Span{from, s.To})
	}
	return rest
}

// Without returns the parts of the spans that lie outside all of cuts.
func Without(spans, cuts []Span) (rest []Span) {
	index := NewIndex(cuts)
	for _, span := range spans {
		rest = append(rest, index.Outside(span)...)
	}
	return rest
}

// AnyContains reports whether t lies in one of the spans.
func AnyContains(spans []Span, t time.Time) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.Contains(t) })
}

func (s Span) clamp(t time.Time) time.Time { return later(s.From, earlier(t, s.To)) }

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// union joins the spans that overlap, and sorts them.
func union(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return a.From.Compare(b.From) })
	var joined []Span
	for _, span := range spans {
		if n := len(joined); n > 0 && joined[n-1].Overlaps(span) {
			joined[n-1].To = later(joined[n-1].To, span.To)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}
