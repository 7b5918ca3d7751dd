package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// These are sight.go's questions about an operator's turns.

// seenTurns returns the turns that have a length, and notes where that is not known.
func (p *Pass) seenTurns() []*timeline.Turn {
	p.lookAtKind(recording.KindOperator)
	var turns []*timeline.Turn
	for _, turn := range p.operator.Turns {
		if whyNoLength(turn) != "" {
			continue
		}
		turns = append(turns, turn)
		p.doubt(timeline.Doubt{Why: turn.Unknown})
		if turn.Blurred {
			p.doubt(timeline.Doubt{Why: "history was lost during its turn, which took " + reading(turn)})
		}
	}
	return turns
}

// namingLag is how late the cluster-version operator can be to name an operator.
const namingLag = 5 * time.Minute

// tookOver reports whether the turn was longer than limit under every reading.
func (p *Pass) tookOver(turn *timeline.Turn, limit time.Duration) bool {
	if turn.Shortest > limit {
		return true
	}
	doubt := timeline.Doubt{Why: turn.Unknown}
	if doubt.Why == "" && turn.State == timeline.Running {
		doubt.Why = fmt.Sprintf("not done when the input ended, after %s; the limit is %s",
			reading(turn), text.Duration(limit))
	} else if doubt.Why == "" && turn.Longest > limit {
		doubt.Why = fmt.Sprintf("it took %s, which may or may not be over the limit of %s",
			reading(turn), text.Duration(limit))
	}
	doubt.Suspect = doubt.Why != "" && !turn.Blurred && turn.Longest > limit && turn.Shortest > max(limit-namingLag, 0)
	p.doubt(doubt)
	return false
}

// wasCutShort reports whether the turn was ended from outside before it is known
// to have been over the limit, with nothing unseen that could say more.
func wasCutShort(turn *timeline.Turn, limit time.Duration) bool {
	return turn.State == timeline.CutShort && turn.Shortest <= limit && (!turn.Blurred || turn.Longest <= limit)
}

// silentOver reports whether the turn was longer than limit, with no Progressing
// in the operator's own rollout, under every reading.
func (p *Pass) silentOver(turn *timeline.Turn, limit time.Duration) bool {
	track := &p.operator.Progressing
	progressedIn := func(rollout timeline.Span) bool {
		return slices.ContainsFunc(track.Intervals, func(interval timeline.Interval) bool {
			return interval.Touches(rollout)
		})
	}
	if progressedIn(turn.SureRollout) || turn.Longest <= limit {
		return false
	}
	if turn.State == timeline.Unshown {
		if !progressedIn(turn.Rollout) {
			p.doubt(timeline.Doubt{Why: turn.Unknown})
		}
		return false
	}
	if slices.ContainsFunc(track.Doubts, func(d timeline.Doubt) bool { return d.Touches(turn.Rollout) }) {
		p.lookAtFlips(track, timeline.Bounds{Widest: []timeline.Span{turn.Rollout}})
		return false
	}
	if progressedIn(turn.Rollout) || turn.Shortest <= limit {
		if turn.Blurred {
			p.doubt(timeline.Doubt{Why: "history was lost during its turn, which took " + reading(turn)})
		}
		return false
	}
	if turn.Earliest.Before(p.timeline.From) {
		p.doubt(timeline.Doubt{Why: "its turn may have begun before the input does"})
		return false
	}
	return true
}

// lookAtRollout notes where lost history may hide that the operator was still
// Progressing at its limit.
func (p *Pass) lookAtRollout(turn *timeline.Turn, limit time.Duration) {
	if turn.Rollout.To.Sub(turn.Earliest) <= limit {
		return
	}
	p.lookAtFlips(&p.operator.Progressing, timeline.Bounds{Widest: []timeline.Span{turn.Rollout}})
	if turn.Blurred {
		p.doubt(timeline.Doubt{Why: "history was lost during its turn, which took " + reading(turn)})
	}
}
