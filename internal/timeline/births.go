package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Newness says whether an operator that was created had been there before.
type Newness int

const (
	// New operators had never been Available.
	New Newness = iota
	// Recreated operators had been there, and were deleted.
	Recreated
	// PerhapsNew operators were created before anybody watched.
	PerhapsNew
)

// Birth runs from an operator's creation until it is first Available, is deleted,
// or was last seen.
type Birth struct {
	Span
	Newness Newness
	// Available says whether it got there, and Deleted whether it went first.
	Available, Deleted bool
}

func (t *Timeline) births(h history[recording.Operator]) []Birth {
	var births []Birth
	starting, established := false, false
	for i := range h {
		r, before := &h[i], h.before(i)
		created := r.state != nil && !r.initial && (before == nil || before.UID != r.state.UID)
		if starting && (r.state == nil || created) {
			last := &births[len(births)-1]
			last.To, last.Deleted, starting = r.at, true, false
		}
		if r.state == nil {
			continue
		}
		if created || t.createdUnseen(r) || (i == 0 && t.mayPrecedeLog(h)) {
			birth := Birth{Newness: New}
			birth.From = r.date(r.state.Created)
			fileEnds := cmp.Or(t.Sources[recording.KindOperator].FileEnds, t.To)
			birth.To = later(birth.From, t.sight[recording.KindOperator].seenUntil(fileEnds))
			if established {
				birth.Newness = Recreated
			} else if r.initial {
				birth.Newness = PerhapsNew
			}
			births, starting = append(births, birth), true
		}
		if starting && r.state.Available.Status == recording.True {
			last := &births[len(births)-1]
			last.To, last.Available, starting = later(last.From, r.date(r.state.Available.Since)), true, false
		}
		established = established || !starting
	}
	return births
}

// createdUnseen reports whether an operator of the first list was created in an
// upgrade that had begun by then.
func (t *Timeline) createdUnseen(r *revision[recording.Operator]) bool {
	if !r.initial || len(t.Upgrades) == 0 {
		return false
	}
	opened := t.Upgrades[0].Opened
	return opened.Before(r.at) && r.state.Created.After(opened)
}

// mayPrecedeLog reports whether an operator may have been created just before a log
// that starts in mid-upgrade: it never shows a version, as a new one does not, and
// its first word on Available comes within the time that starting takes.
func (t *Timeline) mayPrecedeLog(h history[recording.Operator]) bool {
	last := h.last()
	if t.Fidelity != recording.Changes || len(t.Upgrades) == 0 || !t.Upgrades[0].Late {
		return false
	}
	if last == nil || len(last.Versions) > 0 {
		return false
	}
	i := slices.IndexFunc(h, func(r revision[recording.Operator]) bool {
		return r.state != nil && r.state.Available.Status != ""
	})
	return h[0].initial && i >= 0 && h[i].at.Sub(t.From) <= StartGrace
}

// Starting reports whether the operator was created, and has yet to become Available.
func (o *Operator) Starting() bool {
	return o.Last != nil && len(o.Births) > 0 && !o.Births[len(o.Births)-1].Available
}

// StartGrace is how long an operator that no upgrade waits for may take to become Available.
const StartGrace = 5 * time.Minute

// StartAllowance is how long an operator with this time limit may take from its
// creation to Available.
func (t *Timeline) StartAllowance(limit time.Duration) time.Duration {
	if t.versionBusy() {
		return limit
	}
	return min(StartGrace, limit)
}

// Absences returns the stretches in which the operator was deleted after it had been there.
func (t *Timeline) Absences(o *Operator) []Span {
	var absences []Span
	for i := range o.history {
		r, before := &o.history[i], o.history.before(i)
		gone := before != nil && (r.state == nil || r.state.UID != before.UID)
		if !gone || o.diedStarting(r.at) {
			continue
		}
		absence := Span{r.at, t.To}
		if r.state != nil {
			absence.To = r.at
		} else if i+1 < len(o.history) {
			absence.To = o.history[i+1].at
		}
		absences = append(absences, absence)
	}
	return absences
}

func (o *Operator) diedStarting(at time.Time) bool {
	for _, birth := range o.Births {
		if birth.Deleted && birth.To.Equal(at) {
			return true
		}
	}
	return false
}
