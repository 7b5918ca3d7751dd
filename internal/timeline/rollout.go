package timeline

import "time"

// placeRollout finds the time in which the operator may be Progressing on its own
// account: from the start of its turn until it has been quiet for a while after it.
func (turn *Turn) placeRollout(o *Operator, p *progress, g gate, quiet time.Duration) {
	if turn.State == Waiting || turn.leftover {
		return
	}
	start, sureStart := turn.Earliest, later(turn.Earliest, g.To)
	switch {
	case turn.State == Invisible:
		sureStart = start
	case turn.State == Unshown:
		sureStart = turn.End
	case g.outOfOrder(p):
		sureStart = turn.Latest
		if !turn.Blurred {
			start = turn.Latest
		}
	case !turn.Latest.IsZero():
		sureStart = earlier(sureStart, turn.Latest)
	case g.blocker != "":
		sureStart = turn.End.Add(quiet + 1) // It may never have begun.
	}
	end := Span{turn.End, turn.End}
	if turn.State != Invisible {
		end.From = Span{start, turn.End}.clamp(turn.stillRunning)
	}
	end = o.Progressing.quietAfter(end, quiet)
	turn.Rollout = Span{start, end.To}
	if !sureStart.After(end.From) {
		turn.SureRollout = Span{sureStart, end.From}
	}
	turn.sureStart = sureStart
}
