package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Track follows one condition of one operator.
type Track struct {
	sight.Condition
	// Intervals are the stretches in which it had one of the statuses.
	Intervals []Interval
	// Unseen is the time in which an interval may have gone unseen.
	Unseen sight.Set
}

// When returns the time in which the condition had one of the statuses.
func (k *Track) When() sight.Set {
	sets := make([]sight.Set, len(k.Intervals))
	for i := range k.Intervals {
		sets[i] = k.Intervals[i].When()
	}
	return k.Unseen.Or(sets...)
}

// Interval is one unbroken stretch, such as one outage.
type Interval struct {
	Span
	Segments []Segment
	// Initial intervals were under way in the first list. From is then their
	// lastTransitionTime.
	Initial bool
	// Open intervals last until the end of the timeline.
	Open bool
	// Inferred intervals reach into lost history.
	Inferred bool
	// lost are the stretches of it in which the condition may have been at rest.
	lost sight.Spans
}

// Segment is a part of an interval with one status, reason and message.
type Segment struct {
	From time.Time
	recording.Condition
}

// When returns the time in which the interval was under way.
func (r *Interval) When() sight.Set {
	whole := sight.Spans{sight.Until(r.From, r.To)}
	if r.Open {
		whole[0] = r.Span
	}
	if len(r.lost) == 0 {
		return sight.Set{Sure: whole, Possible: whole}
	}
	return sight.Set{Sure: whole.Minus(r.lost).Or(sight.Spans{sight.At(r.From)}), Possible: whole}
}

// Shortest is how long the interval is known to have gone on without a break.
func (r *Interval) Shortest() time.Duration {
	if len(r.lost) == 0 {
		return r.Duration()
	}
	return r.When().Sure.Longest()
}

// After returns what is left of the interval once an exempt stretch in which it began is over.
func (r *Interval) After(exempt sight.Spans) Interval {
	rest, began := *r, exempt.Overlapping(sight.At(r.From))
	if len(began) == 0 {
		return rest
	}
	rest.From = began[0].To.Add(1)
	for len(rest.Segments) > 1 && !rest.Segments[1].From.After(rest.From) {
		rest.Segments = rest.Segments[1:]
	}
	rest.Segments = slices.Clone(rest.Segments)
	rest.Segments[0].From = rest.From
	return rest
}

// Track follows any condition of an operator.
func (t *Timeline) Track(o *Operator, c sight.Condition) *Track {
	for _, known := range []*Track{&o.Available, &o.Degraded, &o.Progressing} {
		if c.Reasons == nil && known.Type == c.Type && slices.Equal(known.Statuses, c.Statuses) {
			return known
		}
	}
	return new(t.track(o, c))
}

func (t *Timeline) track(o *Operator, c sight.Condition) Track {
	k := Track{Condition: c}
	var previous recording.Condition
	for i := range o.History {
		r := &o.History[i]
		current := c.Of(r.State)
		if i > 0 && !r.Inferred && current == previous {
			continue
		}
		at := r.At
		if current.Status != previous.Status || r.Inferred && sight.MayHaveFlipped(previous, current) {
			at = r.Date(current.Since)
		}
		// The same status on both sides of lost history, but since another time, is two intervals.
		again := r.Inferred && current.Status == previous.Status && !current.Since.IsZero() &&
			!current.Since.Equal(previous.Since)
		if interval := k.openInterval(); interval != nil && again {
			interval.To, interval.Open, interval.Inferred = sight.Later(interval.From, r.NotBefore), false, true
		}
		// Only a report of good health ends an outage.
		if current.Status != "" || !c.IsOutage() {
			k.step(Segment{at, current}, r, t.To)
		}
		previous = current
	}
	k.Unseen = t.Sight.UnseenCondition(o.History, c)
	k.markLost(t.To)
	if len(o.Births) > 0 && o.Births[0].New == sight.Maybe {
		// Another of its name may have come before it. If none did, its conditions all begin with it.
		unlisted := Span{To: t.Sight.Listed[recording.KindOperator].Add(-1)}
		k.Unseen = k.Unseen.Or(sight.Possibly(t.Sight.Earlier().During(unlisted)))
		k.Unseen.Why[0].Suspect = false
	}
	if c.IsOutage() {
		k.Unseen = k.Unseen.Or(t.unreported(o, c))
	}
	return k
}

func (k *Track) openInterval() *Interval {
	if n := len(k.Intervals); n > 0 && k.Intervals[n-1].Open {
		return &k.Intervals[n-1]
	}
	return nil
}

func (k *Track) step(s Segment, r *sight.Revision[recording.Operator], end time.Time) {
	interval := k.openInterval()
	if interval != nil {
		s.From = sight.Later(s.From, interval.From)
		// A change of reason has no timestamp, so it may have been dated later than what followed it.
		for i := len(interval.Segments) - 1; interval.Segments[i].From.After(s.From); i-- {
			interval.Segments[i].From = s.From
		}
	} else if n := len(k.Intervals); n > 0 {
		s.From = sight.Later(s.From, k.Intervals[n-1].To)
	}
	switch active := k.Has(s.Status) && (k.Reasons == nil || k.Reasons(s.Reason)); {
	case active && interval == nil:
		k.Intervals = append(k.Intervals, Interval{
			Span: Span{From: s.From, To: end}, Segments: []Segment{s}, Initial: r.Initial, Open: true, Inferred: r.Inferred,
		})
	case active:
		last := interval.Segments[len(interval.Segments)-1]
		if last.Status != s.Status || last.Reason != s.Reason || last.Message != s.Message {
			interval.Segments = append(interval.Segments, s)
		}
	case interval != nil:
		interval.To, interval.Open = s.From, false
	}
}

// markLost stops each interval's clock where history was lost. One that was out of
// sight at the end is known to have lasted only until then.
func (k *Track) markLost(end time.Time) {
	lost := sight.Possibly(slices.DeleteFunc(slices.Clone(k.Unseen.Why), func(c sight.Cause) bool {
		return c.Code != result.CauseGap && c.Code != result.CauseNotShown
	})...).Possible
	for i := range k.Intervals {
		interval := &k.Intervals[i]
		interval.lost = lost.Overlapping(interval.Span)
		interval.Inferred = interval.Inferred || len(interval.lost) > 0
		lastWord := interval.Segments[len(interval.Segments)-1].From
		if atEnd := lost.Overlapping(sight.At(end)); interval.Open && len(atEnd) > 0 {
			interval.To, interval.Open = sight.Later(lastWord, atEnd[0].From.Add(-1)), false
		}
	}
}

// unreported returns the time in which an operator said nothing of its health: it was
// deleted, or lacked the condition. An add-on need not have a condition at all.
func (t *Timeline) unreported(o *Operator, c sight.Condition) sight.Set {
	owed := t.Sight.Shows(sight.WholeStatus) &&
		(o.Payload || o.History.Ever(func(state *recording.Operator) bool { return c.Of(state).Status != "" }))
	var causes []sight.Cause
	for i, r := range o.History {
		words := "its ClusterOperator was deleted at "
		if r.State != nil {
			if c.Of(r.State).Status != "" || !owed {
				continue
			}
			words = "it had no " + c.Type + " condition at "
		}
		words += text.Clock(r.At)
		silent := Span{From: r.NotBefore, To: t.To}
		if i+1 < len(o.History) {
			silent = sight.Until(r.NotBefore, o.History[i+1].At)
		}
		causes = append(causes, sight.Cause{Span: silent, Code: result.CauseNotReported, Words: words, Suspect: true})
	}
	return sight.Possibly(causes...)
}

// quietAfter returns when the condition had first been at rest for quiet, counting from start.
func (k *Track) quietAfter(start sight.Moment, quiet time.Duration) sight.Moment {
	end := func(at time.Time, busy sight.Spans) time.Time {
		for _, span := range busy {
			if span.From.Before(at.Add(quiet)) {
				at = sight.Later(at, span.To)
			}
		}
		return at.Add(quiet)
	}
	busy := k.When()
	return sight.Moment{Earliest: end(start.Earliest, busy.Sure), Latest: end(start.Latest, busy.Possible)}
}
