package source

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// StampSlack is how far an object's timestamp can be from the time at which its
// write was seen, through whole seconds and the correction of a clock.
const StampSlack = 3 * time.Second

// Difference is how a list differs from what a ledger knows.
type Difference struct {
	// Newer holds the objects that were written since.
	Newer []Object
	// Gone names the known objects that the list lacks.
	Gone []string
	// Restored is set if the list contradicts what was seen, as after a restore of etcd.
	Restored bool

	listed []Object
}

// Empty reports whether no object was written or deleted.
func (d *Difference) Empty() bool { return len(d.Newer)+len(d.Gone) == 0 }

// Compare sorts out a list, whose own revision is 0 if it is not known.
func (l *Ledger) Compare(objects []Object, revision uint64) Difference {
	d := Difference{Restored: revision < l.Cursor, listed: objects}
	unlisted := maps.Clone(l.known)
	for _, object := range objects {
		name := object.Meta().Name
		delete(unlisted, name)
		if object.Revision == 0 || object.Revision > max(l.Cursor, l.revisions[name]) {
			d.Newer = append(d.Newer, object)
		} else if !l.confirm(object) {
			d.Restored = true
		}
	}
	d.Gone = slices.Sorted(maps.Keys(unlisted))
	return d
}

// confirm reports whether an object that has not been written since is as it is
// known. It fills in what an inherited state lacks, since that cannot be a change.
func (l *Ledger) confirm(object Object) bool {
	name := object.Meta().Name
	known := l.known[name]
	if known == nil || object.Revision < l.revisions[name] {
		return false
	}
	if l.inherited[name] && sameMilestones(known, &object.State) {
		l.known[name] = &object.State
		delete(l.inherited, name)
		return true
	}
	return known.SameState(&object.State)
}

// sameMilestones compares two states of an object by what every release records
// alike, and what a restore in the course of an upgrade would undo.
func sameMilestones(a, b *recording.Event) bool {
	_, metaA := a.Object()
	_, metaB := b.Object()
	sameTransition := func(x, y recording.Condition) bool {
		return x.Status == "" || x.Status == y.Status && x.Since.Equal(y.Since)
	}
	if metaA.UID != metaB.UID || !slices.EqualFunc(Conditions(a), Conditions(b), sameTransition) {
		return false
	}
	switch {
	case a.Operator != nil:
		return slices.Equal(a.Operator.Versions, b.Operator.Versions)
	case a.ClusterVersion != nil:
		return slices.EqualFunc(a.ClusterVersion.History, b.ClusterVersion.History, func(x, y recording.HistoryEntry) bool {
			return x.Version == y.Version && x.Completed == y.Completed
		})
	case a.Node != nil:
		return a.Node.BootID == b.Node.BootID && a.Node.Cordoned == b.Node.Cordoned &&
			a.Node.CurrentConfig == b.Node.CurrentConfig && a.Node.DesiredConfig == b.Node.DesiredConfig
	case a.Pool != nil:
		return a.Pool.UpdatedMachines == b.Pool.UpdatedMachines
	}
	return true
}

// Infer returns the changes that make up a difference where no history is to be had.
func (l *Ledger) Infer(d Difference) []Change {
	if d.Restored {
		d.Newer = d.listed
	}
	var changes []Change
	byRevision := func(a, b Object) int { return cmp.Compare(a.Revision, b.Revision) }
	for _, object := range slices.SortedStableFunc(slices.Values(d.Newer), byRevision) {
		if object.Revision == 0 {
			object.Written = time.Time{} // It would date its neighbours, which are in no order.
		}
		if l.replaces(object) {
			changes = append(changes, l.Deletion(object.Meta().Name))
		}
		changes = append(changes, Change{Object: object})
	}
	for _, name := range d.Gone {
		changes = append(changes, l.Deletion(name))
	}
	for i := range changes {
		changes[i].Inferred = true
	}
	if d.Restored {
		clear(l.revisions) // They belong to a history that is no more.
	}
	return changes
}

// Recover turns the changes that were missed in the open gap, which are in
// order, into events no later than end. A change with no timestamp of its own
// lies between its neighbours.
func (l *Ledger) Recover(changes []Change, end time.Time) []recording.Event {
	var events []recording.Event
	floor := l.LastSync
	// undated is the first of the events that await a date as their upper bound.
	undated := 0
	for _, c := range changes {
		name := c.Meta().Name
		stamp := l.stamp(c)
		applied := l.apply(c, end)
		if len(applied) == 0 {
			continue
		}
		e := applied[0]
		e.Origin = recording.Recovered
		if stamp.IsZero() {
			e.NotBefore = floor
		}
		if c.Inferred {
			e.Origin, e.NotBefore = recording.Inferred, l.Gap.From
			l.inferred = append(l.inferred, name)
		}
		events = append(events, e)
		if stamp.IsZero() {
			continue
		}
		// Stamps have whole seconds. A millisecond apart keeps the order visible.
		floor = Later(stamp, floor.Add(time.Millisecond))
		floor = slices.MinFunc([]time.Time{floor, end}, time.Time.Compare)
		for ; undated < len(events); undated++ {
			events[undated].Time = floor
		}
	}
	return events
}

// stamp is when a missed change was written, to the second, or zero. The server
// sets managedFields' time. Failing that there is the time of a condition that
// changed, unless other writes may have followed that one.
func (l *Ledger) stamp(c Change) time.Time {
	start := l.LastSync.Add(-StampSlack)
	if c.Deleted {
		return time.Time{}
	}
	if c.Written.After(start) {
		return c.Written
	}
	if stamp := Transition(l.known[c.Meta().Name], &c.State); !c.Inferred && stamp.After(start) {
		return stamp
	}
	return time.Time{}
}

// CloseGap ends the open gap with a list made at the given time. how is the way
// in which the changes were recovered; it stands unless some had to be inferred.
func (l *Ledger) CloseGap(how recording.Closure, at time.Time) recording.Event {
	gap := *l.Gap
	gap.Closure = how
	if how == recording.Lost {
		gap.Cause = "the cluster's state went back in time, as in a restore of etcd"
	} else if len(l.inferred) > 0 {
		slices.Sort(l.inferred)
		gap.Closure, gap.Inferred = recording.PartlyInferred, slices.Compact(l.inferred)
	}
	l.Gap, l.inferred, l.LastSync = nil, nil, at
	return recording.Event{Time: at, Type: recording.GapEvent, Gap: &gap}
}
