package sight

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Condition names a condition of an operator, and the statuses that are asked about.
type Condition struct {
	Type     string
	Statuses []recording.Status
	// Reasons, if set, narrows it to the time in which its reason is one of some.
	Reasons func(reason string) bool
}

// The conditions that every operator has, each with the statuses that are away from rest.
var (
	Unavailable = Condition{Type: "Available", Statuses: []recording.Status{recording.False, recording.Unknown}}
	Degraded    = Condition{Type: "Degraded", Statuses: []recording.Status{recording.True, recording.Unknown}}
	Progressing = Condition{Type: "Progressing", Statuses: []recording.Status{recording.True}}
)

// Of returns the condition as an operator has it. A deleted operator, which is nil, has none.
func (c Condition) Of(o *recording.Operator) recording.Condition {
	if o == nil {
		return recording.Condition{}
	}
	return o.Condition(c.Type)
}

// Has reports whether a status is one of those that are asked about.
func (c Condition) Has(status recording.Status) bool { return slices.Contains(c.Statuses, status) }

// restsAt has the usual status of each condition that every operator has.
var restsAt = map[string]recording.Status{
	Unavailable.Type: recording.True, Degraded.Type: recording.False, Progressing.Type: recording.False,
}

// IsOutage reports whether it asks about ill health, which only a report of good health rules out.
func (c Condition) IsOutage() bool {
	return (c.Type == Unavailable.Type || c.Type == Degraded.Type) && !c.Has(restsAt[c.Type])
}

// MayHaveFlipped compares a condition across lost history. Only the same status
// with the same lastTransitionTime rules a flip out.
func MayHaveFlipped(before, after recording.Condition) bool {
	if before.Status != after.Status {
		return true
	}
	return after.Status != "" && (after.Since.IsZero() || !after.Since.Equal(before.Since))
}

// UnseenCondition returns the time in which an operator may have had one of the
// statuses, or been without it, and nobody saw.
func (m *Map) UnseenCondition(h History[recording.Operator], c Condition) Set {
	if !m.Shows(Changes) {
		return Possibly(m.Earlier().During(Span{To: m.To}))
	}
	var causes []Cause
	reported := false
	for i := range h {
		if cause, unseen := m.unseenBefore(h, i, c, reported); unseen {
			causes = append(causes, cause)
		}
		reported = reported || c.Of(h[i].State).Status != ""
	}
	if !m.Shows(WholeStatus) {
		causes = append(causes, m.Earlier())
	}
	return Possibly(slices.Concat(causes, m.Blind(recording.KindOperator), m.Missing, m.unkept(h, c))...)
}

// unseenBefore returns the stretch before revision i in which the condition is not
// known, if there is one. Its lastTransitionTime proves that it has not flipped since.
func (m *Map) unseenBefore(h History[recording.Operator], i int, c Condition, reported bool) (Cause, bool) {
	r := &h[i]
	if reported && !r.Inferred {
		return Cause{}, false
	}
	previous, current := c.Of(h.Before(i)), c.Of(r.State)
	steady := r.At.Add(time.Second) // Timestamps have whole seconds.
	if since := current.Since.Add(time.Second); since.After(r.NotBefore) && !current.Since.IsZero() {
		steady = Earlier(steady, since)
	}
	switch {
	case r.Inferred:
		words := fmt.Sprintf("%s changed between %s and %s, while it was not watched, and that history is lost",
			c.Type, text.Clock(r.NotBefore), text.Clock(steady))
		// An interval that was seen to begin had to end, so that is no further sign.
		recovered := c.Has(previous.Status) && !c.Has(current.Status)
		suspect := previous.Status != "" && !current.Since.IsZero() && !recovered
		return Cause{Until(r.NotBefore.Add(1), steady), result.CauseGap, words, suspect}, MayHaveFlipped(previous, current)
	case current.Status == "":
		return Cause{}, false
	case !m.Shows(WholeStatus):
		words := fmt.Sprintf("the log has %s returning to %s at %s, but not when or why it had left",
			c.Type, current.Status, text.Clock(r.At))
		return Cause{Until(m.From, r.At), result.CauseLateStart, words, true},
			h[0].Initial && !r.Initial && !c.Has(current.Status)
	case current.Since.IsZero():
		words := fmt.Sprintf("it was first seen at %s, and does not say since when %s had been as it was",
			text.Clock(r.At), c.Type)
		return Cause{Span{To: r.At.Add(-ListDelay)}, result.CauseLateStart, words, false}, r.Initial
	}
	words := fmt.Sprintf("%s last changed at %s, before it was watched", c.Type, text.Clock(current.Since))
	return Cause{Until(time.Time{}, Earlier(steady, r.At)), result.CauseLateStart, words, true}, r.Initial
}

// unkept returns where the input does not say whether the operator had the condition.
// A log and the first recordings have only three, and a log shows nothing of a usual
// status that never changed.
func (m *Map) unkept(h History[recording.Operator], c Condition) []Cause {
	if restsAt[c.Type] != "" && (m.Shows(WholeStatus) || !c.Has(restsAt[c.Type])) {
		return nil
	}
	lacking := h.SpansWhere(m.To, func(o *recording.Operator) bool { return !o.AllConditions && c.Of(o).Status == "" })
	return Because(result.CauseNotShown, "the input does not hold its "+c.Type+" condition").Over(lacking...).Why
}
