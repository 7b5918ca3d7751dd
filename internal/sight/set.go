package sight

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Answer is what the input says to a question.
type Answer int

// The answers. Yes and No hold under every reading of what was not seen.
const (
	No Answer = iota
	Maybe
	Yes
)

// And is Yes if both are, and No if either is.
func (a Answer) And(b Answer) Answer { return min(a, b) }

// Or is Yes if either is, and No if both are.
func (a Answer) Or(b Answer) Answer { return max(a, b) }

// Not exchanges Yes and No.
func (a Answer) Not() Answer { return Yes - a }

func answer(surely, possibly bool) Answer {
	switch {
	case surely:
		return Yes
	case possibly:
		return Maybe
	}
	return No
}

// Moment is when something happened: at some time from Earliest to Latest.
type Moment struct{ Earliest, Latest time.Time }

// Exactly returns the moment of something that was seen to happen.
func Exactly(t time.Time) Moment { return Moment{t, t} }

// Span returns the time in which it may have happened.
func (m Moment) Span() Span { return Span{m.Earliest, m.Latest} }

// Cause says why something is not known during a span.
type Cause struct {
	Span
	Code  result.CauseCode
	Words string
	// Suspect is set if there is a sign that something did happen in it.
	Suspect bool
}

// Because returns a cause that holds for all time.
func Because(code result.CauseCode, words string) Cause {
	return Cause{Span: Span{To: Never}, Code: code, Words: words}
}

// During returns the cause, confined to a span.
func (c Cause) During(s Span) Cause {
	c.Span = s
	return c
}

// Over returns the set of the spans, in each of which the cause leaves something open.
func (c Cause) Over(spans ...Span) Set {
	set := Set{Possible: Union(spans...)}
	for _, span := range set.Possible {
		set.Why = append(set.Why, c.During(span))
	}
	return set
}

// Set is the time in which something held, where its edges are not all known. The
// zero Set is empty.
type Set struct {
	// Sure is in the set under every reading, and Possible under some. Possible contains Sure.
	Sure, Possible Spans
	// Why accounts for the time that is possible and not sure.
	Why []Cause
}

// Surely returns the set of spans that were seen.
func Surely(spans ...Span) Set {
	all := Union(spans...)
	return Set{Sure: all, Possible: all}
}

// Possibly returns the set of the time in which the causes leave something open.
func Possibly(causes ...Cause) Set {
	spans := make([]Span, len(causes))
	for i := range causes {
		spans[i] = causes[i].Span
	}
	return Set{Possible: Union(spans...), Why: causes}
}

// Between returns the time from one moment to another. Why says what blurs them.
func Between(start, end Moment, why Cause) Set {
	set := Set{Sure: Union(Span{start.Latest, end.Earliest}), Possible: Union(Span{start.Earliest, end.Latest})}
	set.Why = why.Over(set.Possible.Minus(set.Sure)...).Why
	return set
}

// And returns the time that is in both sets.
func (s Set) And(o Set) Set {
	return Set{s.Sure.And(o.Sure), s.Possible.And(o.Possible), slices.Concat(s.Why, o.Why)}
}

// Or returns the time that is in either set.
func (s Set) Or(others ...Set) Set {
	sure, possible, why := slices.Clone(s.Sure), slices.Clone(s.Possible), slices.Clone(s.Why)
	for _, o := range others {
		sure, possible, why = append(sure, o.Sure...), append(possible, o.Possible...), append(why, o.Why...)
	}
	return Set{Union(sure...), Union(possible...), why}
}

// Minus returns the time that is in s and not in o.
func (s Set) Minus(o Set) Set {
	return Set{s.Sure.Minus(o.Possible), s.Possible.Minus(o.Sure), slices.Concat(s.Why, o.Why)}
}

// Extended returns the set with each stretch going on for d longer.
func (s Set) Extended(d time.Duration) Set {
	why := slices.Clone(s.Why)
	for i := range why {
		why[i].To = why[i].To.Add(d)
	}
	return Set{s.Sure.Extended(d), s.Possible.Extended(d), why}
}

// Onward returns the set of something that was not seen to end, and so may have gone on for good.
func (s Set) Onward() Set {
	if n := len(s.Possible); n > 0 {
		s.Possible = s.Possible.Or(Spans{{s.Possible[n-1].To, Never}})
	}
	return s
}

// Holds says whether something that happened at m happened within the set.
func (s Set) Holds(m Moment) Answer {
	return answer(len(Spans{m.Span()}.Minus(s.Sure)) == 0, s.Possible.Overlaps(m.Span()))
}

// Meets says whether the sets share any time.
func (s Set) Meets(o Set) Answer {
	return answer(slices.ContainsFunc(s.Sure, o.Sure.Overlaps), slices.ContainsFunc(s.Possible, o.Possible.Overlaps))
}

// LongerThan says whether the set has an unbroken stretch that is longer than limit.
func (s Set) LongerThan(limit time.Duration) Answer {
	return answer(s.Sure.Longest() > limit, s.Possible.Longest() > limit)
}

// Explain returns why the set is unsure at some time in span, and false if it has no cause then.
func (s Set) Explain(span Span) (Cause, bool) {
	unsure := Spans{span}.And(s.Possible).Minus(s.Sure)
	i := slices.IndexFunc(s.Why, func(c Cause) bool { return unsure.Overlaps(c.Span) })
	if i < 0 {
		return Cause{}, false
	}
	return s.Why[i], true
}
