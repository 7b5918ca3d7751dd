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

func (t *Timeline) births(o *Operator) (births []Birth) {
	// If an upgrade had begun by the first list, one that the list lacks may have been deleted in it.
	listedLate := len(t.Upgrades) > 0 && t.Sight.Shows(sight.WholeStatus) &&
		t.Upgrades[0].Opened.Before(t.Sight.Listed[recording.KindOperator])
	established := false
	isUp := func(r sight.Revision[recording.Operator]) bool { return r.State.Available.Status == recording.True }
	for _, life := range o.lives() {
		r := life.Began
		if r.Initial && !t.createdUnseen(o.History) {
			established = true
			continue
		}
		birth := Birth{New: sight.Yes}
		if established {
			birth.New = sight.No
		} else if r.Initial || listedLate {
			birth.New, birth.Undated = sight.Maybe, r.Initial && r.State.Created.IsZero()
		}
		end := t.unchangedUntil(o, t.To)
		if i := slices.IndexFunc(life.Revisions, isUp); i >= 0 {
			up := &life.Revisions[i]
			end, birth.Available, established = up.Date(up.State.Available.Since), true, true
		} else if !life.Open {
			end, birth.Deleted = life.Ended.At, true
		}
		birth.From = r.Date(r.State.Created)
		birth.To = sight.Later(birth.From, end)
		births = append(births, birth)
	}
	return births
}

func (o *Operator) lives() []sight.Stretch[recording.Operator] {
	return o.History.Lives(func(o *recording.Operator) string { return o.UID })
}

// createdUnseen reports whether an operator of the first list was created in an upgrade that had begun
// by then. In a log it behaves so: it is unavailable at once, and no version of its changes in that upgrade.
func (t *Timeline) createdUnseen(h sight.History[recording.Operator]) bool {
	if len(t.Upgrades) == 0 {
		return false
	}
	u := t.Upgrades[0]
	if !u.Undated {
		return u.Opened.Before(h[0].At) && h[0].State.Created.After(u.Opened)
	}
	unavailable := func(o *recording.Operator) bool { return sight.Unavailable.Has(o.Available.Status) }
	return h.During(Span{From: t.From, To: t.From.Add(startGrace)}).Ever(unavailable) &&
		len(h.During(Span{From: t.From, To: u.End}).Steps(sight.ChangesVersions)) == 0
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
func (t *Timeline) StartingUp(o *Operator) (starting sight.Set) {
	up := sight.Never
	if i := slices.IndexFunc(o.Births, func(b Birth) bool { return b.Available }); i >= 0 {
		up = o.Births[i].To.Add(-1)
	}
	why := sight.Because(result.CauseLateStart, "it may have been new, and not yet Available for the first time")
	for _, birth := range t.JudgedBirths(o) {
		switch span := (Span{From: birth.From, To: up}); {
		case birth.New == sight.Maybe:
			starting = starting.Or(why.Over(span))
		case birth.New == sight.No:
		case birth.Available || birth.Deleted:
			starting = starting.Or(sight.Surely(span))
		default: // It may have come up since it was last seen.
			starting = starting.Or(sight.Surely(span)).Minus(sight.Cause{}.Over(Span{From: birth.To.Add(1), To: up}))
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
func (t *Timeline) Absences(o *Operator) (absences []sight.Period) {
	lives := o.lives()
	for i, life := range lives {
		if life.Open || slices.ContainsFunc(o.Births, func(b Birth) bool { return b.Deleted && b.To.Equal(life.Ended.At) }) {
			continue
		}
		absence := sight.Period{Span: Span{From: life.Ended.At, To: t.To}, Open: i+1 == len(lives)}
		if !absence.Open {
			absence.To = lives[i+1].From
		}
		absences = append(absences, absence)
	}
	return absences
}
