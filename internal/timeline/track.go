package timeline

import (
	"fmt"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Track follows one condition of one operator.
type Track struct {
	Type string
	// Intervals are the stretches away from rest: Available False or Unknown, Degraded
	// or Progressing True.
	Intervals []Interval
	// Doubts are the stretches in which an interval may have gone unseen.
	Doubts []Doubt
	// Reported is set if the operator ever had the condition.
	Reported bool

	// doubts is empty until DoubtsTouching needs it.
	doubts Index
}

// DoubtsTouching returns the doubts that touch any of the spans, in their order.
func (k *Track) DoubtsTouching(spans ...Span) []Doubt {
	if len(k.doubts.spans) != len(k.Doubts) {
		k.doubts = NewIndex(spansOf(k.Doubts))
	}
	var touching []int
	for _, span := range spans {
		for i := range k.doubts.overlapping(span) {
			if k.Doubts[i].Touches(span) {
				touching = append(touching, i)
			}
		}
	}
	var doubts []Doubt
	for _, i := range distinctInOrder(touching) {
		doubts = append(doubts, k.Doubts[i])
	}
	return doubts
}

// Interval is one unbroken stretch away from rest, such as one outage.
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
	lost []Span
}

// Seen returns the stretches in which the interval is known to have been under way.
func (r *Interval) Seen() []Span { return r.Minus(r.lost) }

// Shortest is how long the interval is known to have gone on without a break.
func (r *Interval) Shortest() time.Duration {
	var longest time.Duration
	for _, span := range r.Seen() {
		longest = max(longest, span.Duration())
	}
	return longest
}

// Segment is a part of an interval with one status, reason and message.
type Segment struct {
	From time.Time
	recording.Condition
}

// Touches reports whether the interval was under way at some moment of s. One that
// ended just as s began was not.
func (r *Interval) Touches(s Span) bool {
	return !r.From.After(s.To) && (r.Open || r.To.After(s.From) || !r.From.Before(s.From))
}

// conditionSpec says where a condition is and which statuses are away from rest.
type conditionSpec struct {
	name   string
	get    func(*recording.Operator) recording.Condition
	active func(recording.Status) bool
}

var (
	available = conditionSpec{
		string(configv1.OperatorAvailable),
		func(o *recording.Operator) recording.Condition { return o.Available },
		func(s recording.Status) bool { return s == recording.False || s == recording.Unknown },
	}
	degraded = conditionSpec{
		string(configv1.OperatorDegraded),
		func(o *recording.Operator) recording.Condition { return o.Degraded },
		func(s recording.Status) bool { return s == recording.True },
	}
	progressing = conditionSpec{
		string(configv1.OperatorProgressing),
		func(o *recording.Operator) recording.Condition { return o.Progressing },
		degraded.active,
	}
)

// Track follows any condition of an operator. Its intervals are the stretches with one of the statuses.
func (t *Timeline) Track(o *Operator, condition string, statuses ...recording.Status) *Track {
	switch {
	case condition == available.name && slices.Equal(statuses, []recording.Status{recording.False, recording.Unknown}):
		return &o.Available
	case condition == degraded.name && slices.Equal(statuses, []recording.Status{recording.True}):
		return &o.Degraded
	}
	track := t.track(o.history, conditionSpec{
		name:   condition,
		get:    func(state *recording.Operator) recording.Condition { return state.Condition(condition) },
		active: func(status recording.Status) bool { return slices.Contains(statuses, status) },
	})
	// A log has only changes, so it can't show how long a usual status had held.
	always := slices.Contains([]string{available.name, degraded.name, progressing.name}, condition)
	resting := slices.Contains(statuses, recording.True) == (condition == available.name)
	lacks := func(state *recording.Operator) bool {
		unkept := !state.AllConditions && (!always || (resting && t.Fidelity == recording.Changes))
		return unkept && state.Condition(condition).Status == ""
	}
	for _, span := range t.SpansWhere(o, lacks) {
		span.To = span.To.Add(1)
		track.Doubts = append(track.Doubts, Doubt{Span: span, Why: "the input does not hold its " + condition + " condition"})
	}
	return &track
}

func (t *Timeline) track(h history[recording.Operator], spec conditionSpec) Track {
	track := Track{Type: spec.name}
	var previous recording.Condition
	for i := range h {
		r := &h[i]
		var current recording.Condition
		if r.state != nil {
			current = spec.get(r.state)
		}
		if i > 0 && !r.inferred && current == previous {
			continue
		}
		at := r.at
		if current.Status != previous.Status {
			at = r.date(current.Since)
		}
		if doubt, ok := t.doubtBefore(&track, h, i, previous, current, spec); ok {
			track.Doubts = append(track.Doubts, doubt)
		}
		if r.inferred && mayHaveFlipped(previous, current) {
			track.interrupt(r, previous, current)
			at = r.date(current.Since)
		}
		track.step(Segment{at, current}, r, spec.active(current.Status), t.To)
		track.Reported = track.Reported || current.Status != ""
		previous = current
	}
	track.Doubts = append(track.Doubts, t.sight[recording.KindOperator].blind...)
	if t.Fidelity == recording.Snapshot {
		always := Span{To: t.To.Add(time.Second)}
		track.Doubts = []Doubt{{Span: always, Why: "a snapshot shows one moment, not what came before it"}}
	}
	if gap, interval := t.OpenGap(recording.KindOperator), track.openInterval(); gap != nil && interval != nil {
		// It is known to have lasted only until then.
		interval.To, interval.Open, interval.Inferred = later(interval.From, gap.From), false, true
	}
	if doubt, ok := t.cutOff(track.openInterval()); ok {
		interval := track.openInterval()
		interval.To, interval.Open, interval.Inferred = later(interval.From, doubt.From), false, true
		track.Doubts = append(track.Doubts, doubt)
	}
	return track
}

// doubtBefore returns the stretch before revision i in which the condition is not
// known, if there is one. Its lastTransitionTime proves that it has not flipped since.
func (t *Timeline) doubtBefore(
	track *Track, h history[recording.Operator], i int, previous, current recording.Condition, spec conditionSpec,
) (Doubt, bool) {
	r := &h[i]
	unseen := Span{r.notBefore, r.at.Add(time.Second)} // Timestamps have whole seconds.
	if steady := current.Since.Add(time.Second); steady.After(r.notBefore) && !current.Since.IsZero() {
		unseen.To = earlier(unseen.To, steady)
	}
	if t.Fidelity == recording.Changes && !r.inferred {
		recovered := h[0].initial && !r.initial && !track.Reported && current.Status != "" && !spec.active(current.Status)
		return Doubt{Span: Span{t.From, r.date(current.Since)}, Suspect: true, Why: fmt.Sprintf(
			"the log has %s returning to %s at %s, but not when or why it had left",
			spec.name, current.Status, text.Clock(r.at))}, recovered
	}
	if r.initial {
		unseen.To = earlier(unseen.To, r.at)
		if current.Since.IsZero() {
			why := "it was first seen at " + text.Clock(r.at) +
				", and does not say since when " + spec.name + " had been as it was"
			return Doubt{Span: Span{To: r.at.Add(-listDelay)}, Why: why}, current.Status != ""
		}
		why := fmt.Sprintf("%s last changed at %s, before it was watched", spec.name, text.Clock(current.Since))
		// A new operator's conditions all begin with it.
		return Doubt{Span: unseen, Why: why, Suspect: !t.createdUnseen(r)}, true
	}
	if !r.inferred || !mayHaveFlipped(previous, current) {
		return Doubt{}, false
	}
	// An interval that was seen to begin had to end, so that is no further sign.
	recovered := spec.active(previous.Status) && !spec.active(current.Status)
	return Doubt{Span: unseen, Suspect: previous.Status != "" && !current.Since.IsZero() && !recovered, Why: fmt.Sprintf(
		"%s changed between %s and %s, while it was not watched, and that history is lost",
		spec.name, text.Clock(unseen.From), text.Clock(unseen.To))}, true
}

// interrupt marks an interval that reaches into lost history. If it has the same status
// on the other side, but since another time, those are two intervals.
func (k *Track) interrupt(r *revision[recording.Operator], previous, current recording.Condition) {
	interval := k.openInterval()
	if interval == nil {
		return
	}
	interval.Inferred = true
	interval.lost = append(interval.lost, Span{r.notBefore, r.date(current.Since)})
	// Of an object that was deleted meanwhile, nothing says when it recovered.
	replaced := r.state == nil || r.state.Created.After(r.notBefore)
	if replaced || (previous.Status == current.Status && !current.Since.IsZero()) {
		interval.To, interval.Open = later(interval.From, r.notBefore), false
	}
}

func (k *Track) openInterval() *Interval {
	if n := len(k.Intervals); n > 0 && k.Intervals[n-1].Open {
		return &k.Intervals[n-1]
	}
	return nil
}

// mayHaveFlipped compares a condition across lost history. Only the same status
// with the same lastTransitionTime rules a flip out.
func mayHaveFlipped(before, after recording.Condition) bool {
	if before.Status != after.Status {
		return true
	}
	return after.Status != "" && (after.Since.IsZero() || !after.Since.Equal(before.Since))
}

func (k *Track) step(s Segment, r *revision[recording.Operator], active bool, end time.Time) {
	var interval *Interval
	if n := len(k.Intervals); n > 0 {
		last := &k.Intervals[n-1]
		if last.Open {
			interval = last
			s.From = later(s.From, last.Segments[len(last.Segments)-1].From)
		} else {
			s.From = later(s.From, last.To)
		}
	}
	switch {
	case active && interval == nil:
		k.Intervals = append(k.Intervals, Interval{Span{s.From, end}, []Segment{s}, r.initial, true, r.inferred, nil})
	case active:
		last := interval.Segments[len(interval.Segments)-1]
		if last.Status != s.Status || last.Reason != s.Reason || last.Message != s.Message {
			interval.Segments = append(interval.Segments, s)
		}
	case interval != nil:
		interval.To, interval.Open = s.From, false
	}
}

// quietAfter returns when the condition had first been at rest for quiet,
// counting from start: at the earliest, and if it was not at rest whenever that
// is in doubt.
func (k *Track) quietAfter(start Span, quiet time.Duration) Span {
	var sure []Span
	maybe := spansOf(k.Doubts)
	for _, interval := range k.Intervals {
		sure = append(sure, interval.Span)
	}
	end := func(at time.Time, busy []Span) time.Time {
		slices.SortFunc(busy, func(a, b Span) int { return a.From.Compare(b.From) })
		for _, span := range busy {
			if span.From.Before(at.Add(quiet)) {
				at = later(at, span.To)
			}
		}
		return at.Add(quiet)
	}
	return Span{end(start.From, Without(sure, maybe)), end(start.To, slices.Concat(sure, maybe))}
}
