package watch

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// lateStamp is how much older than its event a new lastTransitionTime may be.
const lateStamp = time.Minute

// markLostWrites finds where lines are missing from the middle of a stream: an operator
// shows a transition that it made well before this event, and after its last one.
func (f *File) markLostWrites() {
	previous := map[string]*entry{}
	for _, e := range f.entries {
		if e.State == nil || e.Kind != recording.KindOperator {
			continue
		}
		before := previous[e.ID()]
		previous[e.ID()] = e
		if before == nil || e.verb != modified || e.State == before.State || e.Revision < before.Revision {
			continue
		}
		now, then := source.Conditions(e.State), source.Conditions(before.State)
		unseen := func(c recording.Condition) bool {
			since := c.Since.Add(-f.ahead)
			isNew := !slices.ContainsFunc(then, func(old recording.Condition) bool { return old.Since.Equal(c.Since) })
			return isNew && before.at.Sub(since) < stampError && e.at.Sub(since) > lateStamp
		}
		if slices.ContainsFunc(now, unseen) {
			e.notBefore, e.followsLoss = before.at, true
		}
	}
}
