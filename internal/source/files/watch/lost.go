package watch

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// lateStamp is how much older than its event a new lastTransitionTime may be.
const lateStamp = time.Minute

// markLostWrites finds where lines are missing from the middle of a stream: an operator
// shows a transition that it made well before this event, and after its last one.
func (f *File) markLostWrites() {
	previous := map[objectKey]*entry{}
	for i := range f.entries {
		e := &f.entries[i]
		if e.state == nil || e.kind != recording.KindOperator {
			continue
		}
		before := previous[e.key()]
		previous[e.key()] = e
		if before == nil || e.verb != modified || e.repeatsState || e.revision < before.revision {
			continue
		}
		now, then := conditionsOf(e), conditionsOf(before)
		unseen := func(c recording.Condition) bool {
			since := c.Since.Add(-f.ahead)
			isNew := !slices.ContainsFunc(then[:], func(old recording.Condition) bool { return old.Since.Equal(c.Since) })
			return isNew && before.at.Sub(since) < stampError && e.at.Sub(since) > lateStamp
		}
		if slices.ContainsFunc(now[:], unseen) {
			e.notBefore, e.followsLoss = before.at, true
		}
	}
}

func conditionsOf(e *entry) [3]recording.Condition {
	o := e.state.Operator
	return [...]recording.Condition{o.Available, o.Degraded, o.Progressing}
}
