package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Birth runs from an operator's creation until it is first Available, is deleted,
// or was last seen.
type Birth struct {
	Span
	// New is No if it had been there and was deleted, and Maybe if nobody was watching then.
	New sight.Answer
	// Undated is set if nothing but its behaviour says that it was created.
	Undated bool
	// Available says whether it got there, and Deleted whether it went first.
	Available, Deleted bool
}

func (t *Timeline) births(h sight.History[recording.Operator]) []Birth {
	var births []Birth
	starting, established := false, false
	for i := range h {
		r, before := &h[i], h.Before(i)
		created := r.State != nil && !r.Initial && (before == nil || before.UID != r.State.UID)
		if starting && (r.State == nil || created) {
			last := &births[len(births)-1]
			last.To, last.Deleted, starting = r.At, true, false
		}
		if r.State == nil {
			continue
		}
		if created || i == 0 && t.createdUnseen(h) {
			birth := Birth{New: sight.Yes}
			birth.From = r.Date(r.State.Created)
			birth.To = sight.Later(birth.From, sight.UnchangedUntil(t.Sight, recording.KindOperator, h, t.To))
			if established {
				birth.New = sight.No
			} else if r.Initial || t.listedLate() {
				birth.New, birth.Undated = sight.Maybe, r.Initial && r.State.Created.IsZero()
			}
			births, starting = append(births, birth), true
		}
		if starting && r.State.Available.Status == recording.True {
			last := &births[len(births)-1]
			last.To, last.Available, starting = sight.Later(last.From, r.Date(r.State.Available.Since)), true, false
		}
		established = established || !starting
	}
	return births
}

// listedLate reports whether an upgrade had begun when the operators were first listed,
// so that one which the list lacks may have been deleted in it.
func (t *Timeline) listedLate() bool {
	listed := t.Sight.Listed(recording.KindOperator)
	return len(t.Upgrades) > 0 && t.Sight.Shows(sight.WholeStatus) && t.Upgrades[0].Opened.Before(listed)
}

// createdUnseen reports whether an operator of the first list was created in an
// upgrade that had begun by then.
func (t *Timeline) createdUnseen(h sight.History[recording.Operator]) bool {
	first := &h[0]
	if !first.Initial || len(t.Upgrades) == 0 {
		return false
	}
	if t.Upgrades[0].Undated {
		return t.startsUnavailable(h)
	}
	opened := t.Upgrades[0].Opened
	return opened.Before(first.At) && first.State.Created.After(opened)
}

// startsUnavailable reports whether a log has an operator behave like one that was just
// created: it is unavailable at once, and no version of its changes in that upgrade.
func (t *Timeline) startsUnavailable(h sight.History[recording.Operator]) bool {
	u := t.Upgrades[0]
	moves := func(a, b *recording.Operator) bool { return !slices.Equal(a.Versions, b.Versions) }
	unavailable := func(o *recording.Operator) bool { return sight.Unavailable.Has(o.Available.Status) }
	return h.During(Span{From: t.From, To: t.From.Add(startGrace)}).Ever(unavailable) &&
		len(h.During(Span{From: t.From, To: u.End}).Steps(moves)) == 0
}

// JudgedBirths are the operator's creations in time that may be judged, or so shortly
// before that it could still be starting.
func (t *Timeline) JudgedBirths(o *Operator) []Birth {
	return slices.DeleteFunc(slices.Clone(o.Births), func(b Birth) bool {
		return !t.Judged.Possible.Overlaps(Span{From: b.From, To: b.From.Add(min(b.Duration(), startGrace))})
	})
}

// StartingUp returns the time in which a new operator is exempt, since it has never
// been Available. One that was recreated has no such grace.
func (t *Timeline) StartingUp(o *Operator) sight.Set {
	var starting sight.Set
	for _, birth := range t.JudgedBirths(o) {
		span := Span{From: birth.From, To: birth.To.Add(-1)}
		if !birth.Available {
			span.To = sight.Never
			if i := slices.IndexFunc(o.Births, func(b Birth) bool { return b.Available && b.To.After(birth.From) }); i >= 0 {
				span.To = o.Births[i].To.Add(-1)
			}
		}
		switch birth.New {
		case sight.Yes:
			starting = starting.Or(sight.Surely(span))
			if !birth.Available && !birth.Deleted { // It may have come up since it was last seen.
				since := sight.Cause{Span: Span{From: birth.To.Add(1), To: span.To}}
				starting = starting.Minus(sight.Possibly(since))
			}
		case sight.Maybe:
			const words = "it may have been new, and not yet Available for the first time"
			starting = starting.Or(sight.Because(result.CauseLateStart, words).Over(span))
		case sight.No:
		}
	}
	return starting
}

// Starting reports whether the operator was created, and has yet to become Available.
func (o *Operator) Starting() bool {
	return o.Last != nil && len(o.Births) > 0 && !o.Births[len(o.Births)-1].Available
}

// startGrace is how long an operator that no upgrade waits for may take to become Available.
const startGrace = 5 * time.Minute

// StartAllowance is how long an operator with this time limit may take from its
// creation to Available.
func (t *Timeline) StartAllowance(limit time.Duration) time.Duration {
	if u := t.LastUpgrade(); u != nil && u.Completed.IsZero() {
		return limit
	}
	return min(startGrace, limit)
}

// Absences returns the stretches in which the operator was deleted after it had been there.
func (t *Timeline) Absences(o *Operator) []Span {
	var absences []Span
	for i := range o.History {
		r, before := &o.History[i], o.History.Before(i)
		gone := before != nil && (r.State == nil || r.State.UID != before.UID)
		if !gone || slices.ContainsFunc(o.Births, func(b Birth) bool { return b.Deleted && b.To.Equal(r.At) }) {
			continue
		}
		absence := Span{From: r.At, To: t.To}
		if r.State != nil {
			absence.To = r.At
		} else if i+1 < len(o.History) {
			absence.To = o.History[i+1].At
		}
		absences = append(absences, absence)
	}
	return absences
}
