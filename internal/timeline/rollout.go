package timeline

import (
	"cmp"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// placeRollout finds the time in which the operator may be Progressing on its own
// account: from the start of its turn until it has been quiet for a while after it.
func (t *Timeline) placeRollout(turn *Turn, o *Operator, p *progress, g gate) {
	if turn.State == result.TurnWaiting && g.surelyBlocked || turn.leftover {
		return
	}
	start := sight.Moment{Earliest: turn.Earliest, Latest: cmp.Or(turn.Latest, sight.Never)}
	switch {
	case turn.State == result.TurnInvisible:
		start.Latest = start.Earliest
	case t.Sight.Shows(sight.WholeStatus) && g.blocker == "" && !g.outOfOrder(p): // A log may lack a stage.
		start.Latest = Span{From: turn.Earliest, To: start.Latest}.Clamp(g.Latest)
	}
	end := sight.Exactly(turn.End)
	if turn.State != result.TurnInvisible {
		end.Earliest = Span{From: start.Earliest, To: turn.End}.Clamp(turn.StillRunning)
	}
	why := sight.Because(result.CauseGap, "too little was seen to tell whether it was in its own rollout")
	turn.began, turn.Rollout = start, sight.Between(start, o.Progressing.quietAfter(end, t.RolloutQuiet), why)
}

// OwnRollout returns the time in which the operator may be Progressing on its own
// account. What follows its turn ends at the first drain, which moves its pods too.
func (t *Timeline) OwnRollout(o *Operator) sight.Set {
	rollouts := t.unknownUpgrade
	why := sight.Because(result.CauseNotWatched, "it is not known whether nodes were being drained yet")
	const forGood = 100 * 365 * 24 * time.Hour
	for _, turn := range o.Turns {
		rollout := turn.Rollout
		if o.Name != sight.MachineConfig {
			done := sight.Moment{Earliest: turn.StillRunning.Add(1), Latest: turn.End.Add(1)}
			if turn.State == result.TurnInvisible { // Its turn came before machine-config's.
				done = sight.Exactly(turn.Earliest)
			}
			drained := t.draining.And(sight.Between(done, sight.Exactly(sight.Never), why)).Extended(forGood)
			drained.Why = why.Over(drained.Possible.Minus(drained.Sure)...).Why
			rollout = rollout.Minus(drained)
		}
		rollouts = rollouts.Or(rollout)
	}
	return rollouts
}

// After returns the time from when the operator reported its version until d later.
func (turn *Turn) After(d time.Duration) sight.Set {
	done := sight.Moment{Earliest: turn.StillRunning, Latest: turn.End}
	return sight.Between(done, sight.Moment{Earliest: done.Earliest.Add(d), Latest: done.Latest.Add(d)}, sight.Cause{})
}
