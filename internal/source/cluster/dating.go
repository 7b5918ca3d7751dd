package cluster

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// date turns missed changes, which are in order, into events inside the gap
// that ends at end. It also names the objects whose state had to be inferred.
func (t *tracker) date(changes []missed, end time.Time) (events []recording.Event, inferred []string) {
	floor := t.heard
	// undated are the events that await the next date, which is their upper bound.
	var undated []int
	for _, c := range changes {
		name := nameOf(&c.State)
		stamp := t.stamp(c.change, t.known[name])
		e, changed := t.accept(c.change, end)
		if !changed {
			continue
		}
		e.Origin = recording.Recovered
		if stamp.IsZero() {
			e.NotBefore = floor
			undated = append(undated, len(events))
		} else {
			// Stamps have whole seconds. A millisecond apart keeps the order visible.
			floor = slices.MinFunc([]time.Time{latest(stamp, floor.Add(time.Millisecond)), end}, time.Time.Compare)
			e.Time = floor
			for _, i := range undated {
				events[i].Time = floor
			}
			undated = undated[:0]
		}
		if c.inferred {
			e.Origin, e.NotBefore = recording.Inferred, t.heard
			inferred = append(inferred, name)
		}
		events = append(events, e)
	}
	slices.Sort(inferred)
	return events, slices.Compact(inferred)
}

// stamp is when the change was written, to the second, or zero. The server sets
// managedFields' time; failing that, there is the time of a condition that changed.
func (t *tracker) stamp(c change, before *recording.Event) time.Time {
	if c.deleted {
		return time.Time{}
	}
	// The slack is that of the clock's correction.
	start := t.heard.Add(-lateAfter)
	if c.Written.After(start) {
		return c.Written
	}
	var stamp time.Time
	old := conditionsOf(before)
	for i, condition := range conditionsOf(&c.State) {
		if old == nil || old[i].Status != condition.Status {
			stamp = latest(stamp, condition.Since)
		}
	}
	if stamp.After(start) {
		return stamp
	}
	return time.Time{}
}

func conditionsOf(e *recording.Event) []recording.Condition {
	switch {
	case e == nil:
	case e.Operator != nil:
		return []recording.Condition{e.Operator.Available, e.Operator.Progressing, e.Operator.Degraded}
	case e.ClusterVersion != nil:
		return []recording.Condition{e.ClusterVersion.Progressing, e.ClusterVersion.Failing, e.ClusterVersion.ReleaseAccepted}
	case e.Node != nil:
		return []recording.Condition{e.Node.Ready}
	case e.Pool != nil:
		return []recording.Condition{e.Pool.Updated, e.Pool.Updating, e.Pool.Degraded}
	}
	return nil
}
