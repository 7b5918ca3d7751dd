package rules

import (
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Turn is the operator's part in one upgrade. The cluster publishes no start time,
// so its length is bracketed.
type Turn struct {
	FromVersion, ToVersion string
	// Span runs from its earliest possible start until it was done, or was last followed.
	Span
	Shortest, Longest time.Duration
	// Done is set if the operator reached the target.
	Done bool

	pass *Pass
	turn *timeline.Turn
}

// Turns returns the operator's turns that came, in order.
func (p *Pass) Turns() []Turn {
	p.needsKind(recording.KindOperator)
	var turns []Turn
	for _, turn := range p.operator.Turns {
		if whyNoLength(turn) != "" {
			continue
		}
		if turn.Unbounded != nil || turn.Blurred {
			p.doubt(whyUnsure(turn))
		}
		turns = append(turns, Turn{
			FromVersion: turn.Upgrade.FromVersion, ToVersion: turn.Upgrade.ToVersion,
			Span: Span{turn.Earliest, turn.End}, Shortest: turn.Shortest, Longest: turn.Longest,
			Done: turn.State == result.TurnDone, pass: p, turn: turn,
		})
	}
	return turns
}

// LongerThan reports whether the turn took longer than limit under every reading.
// If the readings disagree, the case is inconclusive.
func (t Turn) LongerThan(limit time.Duration) bool {
	return !wasCutShort(t.turn, limit) && t.pass.tookOver(t.turn, limit)
}

// Finding returns the turn's shortest reading as a finding.
func (t Turn) Finding(message string) result.Finding { return t.pass.turnFinding(t.turn, message) }

// namingLag is how late the cluster-version operator can be to name an operator.
const namingLag = 5 * time.Minute

func (p *Pass) tookOver(turn *timeline.Turn, limit time.Duration) bool {
	return p.surely(turn.When().LongerThan(limit), func() sight.Cause {
		cause := whyUnsure(turn)
		if turn.Unbounded == nil {
			cause.Words += "; the limit is " + text.Duration(limit)
		}
		cause.Suspect = !turn.Blurred && turn.Longest > limit && turn.Shortest > max(limit-namingLag, 0)
		return cause
	})
}

// whyUnsure says why a turn has more than one reading.
func whyUnsure(turn *timeline.Turn) sight.Cause {
	switch {
	case turn.Unbounded != nil:
		return *turn.Unbounded
	case turn.State == result.TurnRunning:
		return sight.Because(result.CauseEarlyEnd, "not done when the input ended, after "+reading(turn))
	case turn.Blurred:
		return sight.Because(result.CauseGap, "history was lost during its turn, which took "+reading(turn))
	}
	return sight.Because(result.CauseCloseCall, "it took "+reading(turn)+", which may or may not be too long")
}

// wasCutShort reports whether the turn was ended from outside while it was within the limit.
func wasCutShort(turn *timeline.Turn, limit time.Duration) bool {
	return turn.State == result.TurnCutShort && turn.When().LongerThan(limit) == sight.No
}

// skipForNoTurn skips a quiet case for the given reason, or else because the operator had no turn at all.
func (p *Pass) skipForNoTurn(why string) {
	switch {
	case why != "":
	case len(p.timeline.Upgrades) == 0:
		why = "no upgrade was seen"
	case !p.operator.Payload:
		why = "it is not part of the release payload"
	default:
		why = "it took no part in the upgrade that was seen"
	}
	p.skipIfQuiet(why)
	p.doubt(p.timeline.UnseenTurns()...)
}

// whyNoLength explains a turn whose length means nothing, or returns "".
func whyNoLength(turn *timeline.Turn) string {
	switch turn.State {
	case result.TurnWaiting:
		return "its turn never came: " + turn.Behind + ", in an earlier stage, was not done and healthy"
	case result.TurnLeftBehind:
		return "an upgrade completed without updating it, which is status-contract's finding"
	case result.TurnInvisible:
		return "its versions do not show this update, whose version is unchanged or unknown"
	default:
		return ""
	}
}

// turnFinding spans the turn's shortest reading, and belongs to its hop alone.
func (p *Pass) turnFinding(turn *timeline.Turn, message string) result.Finding {
	f := result.Finding{
		From: turn.End.Add(-turn.Shortest), To: turn.End, Message: message,
		Releases: p.timeline.ReleasesOf(turn.Upgrade),
	}
	if turn.Shortest < turn.Longest {
		f.Elapsed = bracketed(turn.Shortest, turn.Longest)
	}
	return f
}

func reading(turn *timeline.Turn) string {
	shortest, longest := text.Duration(turn.Shortest), text.Duration(turn.Longest)
	switch {
	case shortest == longest:
		return shortest
	case turn.Shortest == 0:
		return "at most " + longest
	}
	return shortest + " to " + longest
}
