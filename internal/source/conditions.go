package source

import (
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Conditions returns the conditions of a state, in an order fixed by its kind.
func Conditions(e *recording.Event) []recording.Condition {
	if e == nil {
		return nil
	}
	switch {
	case e.Operator != nil:
		return []recording.Condition{e.Operator.Available, e.Operator.Progressing, e.Operator.Degraded}
	case e.ClusterVersion != nil:
		v := e.ClusterVersion
		return []recording.Condition{v.Progressing, v.Failing, v.ReleaseAccepted}
	case e.Node != nil:
		return []recording.Condition{e.Node.Ready}
	case e.Pool != nil:
		return []recording.Condition{e.Pool.Updated, e.Pool.Updating, e.Pool.Degraded}
	}
	return nil
}

// Transition returns the newest lastTransitionTime of the conditions whose status
// differs between two states of an object, or zero. before may be nil.
func Transition(before, after *recording.Event) time.Time {
	var newest time.Time
	old := Conditions(before)
	for i, condition := range Conditions(after) {
		if (old == nil || old[i].Status != condition.Status) && condition.Since.After(newest) {
			newest = condition.Since
		}
	}
	return newest
}
