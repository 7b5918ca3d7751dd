package rules

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var timeLimit = Rule{
	Name:     "time-limit",
	Sentence: "should finish its update within the time limit",
	Default:  Blocking,
	Describe: func(p *Policy) string {
		limits := []string{text.Duration(p.TimeLimit.Default)}
		for _, name := range slices.Sorted(maps.Keys(p.TimeLimit.Operators)) {
			limits = append(limits, fmt.Sprintf("(%s: %s)", name, text.Duration(p.TimeLimit.Operators[name])))
		}
		return fmt.Sprintf("An operator's turn takes longer than %s, done or not, on a cluster of up to %d nodes. "+
			"The start of a turn is bracketed: it fails if even the shortest reading is over, passes if it is done "+
			"and the longest reading is within, and is otherwise inconclusive.", strings.Join(limits, " "), p.TimeLimit.MaxNodes)
	},
	Remedy: "Find what the operator waited for, from its Progressing messages and its pods. Make that rollout faster or more " +
		"parallel, and report the new versions as soon as it is through.",
	check: checkTimeLimit,
}

func checkTimeLimit(s subject, o *timeline.Operator) result.Case {
	c := skip(s.whyNoTurn(o))
	limit := s.policy.Limit(o.Name)
	var shown *timeline.Turn
	for _, turn := range o.Turns {
		if why := s.whyNotTimed(turn, limit); why != "" {
			if shown == nil {
				c.Detail = why
			}
			continue
		}
		if len(c.Findings) == 0 {
			shown = turn
		}
		switch {
		case s.isOver(turn, limit):
			c.Findings = append(c.Findings, s.overrun(o, turn, limit))
		case s.Fidelity == recording.Snapshot:
			c.Unseen = "a snapshot does not show how long a turn took, and the cluster-version operator does not call it overdue"
		case turn.State == timeline.Unshown:
			c.Unseen = "the log has none of its versions, so it does not show when it was done"
		case turn.Upgrade.Undated && turn.Earliest.Equal(turn.Upgrade.Opened):
			c.Unseen = "its turn may have begun at any time before the input does"
		case turn.State == timeline.Running:
			c.Unseen = fmt.Sprintf("not done when the input ended, after %s; the limit is %s", reading(turn), text.Duration(limit))
		case turn.Longest > limit:
			c.Unseen = fmt.Sprintf("it took %s, which may or may not be over the limit of %s", reading(turn), text.Duration(limit))
		}
	}
	if shown == nil {
		return c
	}
	c.Outcome, c.Detail = result.Pass, ""
	if s.Fidelity != recording.Snapshot || len(c.Findings) > 0 {
		c.Elapsed = &result.Elapsed{
			MinSeconds: int64(shown.Shortest.Seconds()),
			MaxSeconds: int64(math.Ceil(shown.Longest.Seconds())),
		}
	}
	if s.Fidelity != recording.Snapshot && len(c.Findings) == 0 {
		c.Detail = clockStart(shown)
	}
	return c
}

// whyNoTurn explains an operator that has no turn at all.
func (s subject) whyNoTurn(o *timeline.Operator) string {
	switch {
	case len(s.Upgrades) == 0:
		return "no upgrade was seen"
	case !o.Payload:
		return "it is not part of the release payload"
	}
	return "it took no part in the upgrade that was seen"
}

// whyNoLength explains a turn whose length means nothing, or returns "".
func whyNoLength(turn *timeline.Turn) string {
	switch turn.State {
	case timeline.Waiting:
		return "its turn never came: " + turn.Behind + ", in an earlier stage, was not done and healthy"
	case timeline.LeftBehind:
		return "the upgrade completed without updating it, which is status-contract's finding"
	case timeline.Invisible:
		return "its versions do not show this update, whose version is unchanged or unknown"
	default:
		return ""
	}
}

func (s subject) whyNotTimed(turn *timeline.Turn, limit time.Duration) string {
	if nodes, most := turn.Upgrade.PeakNodes, s.policy.TimeLimit.MaxNodes; nodes > most {
		return fmt.Sprintf("the cluster had %d nodes, and the limit holds for up to %d", nodes, most)
	}
	if turn.State == timeline.CutShort && !s.isOver(turn, limit) && (!turn.Blurred || turn.Longest <= limit) {
		return "its turn was cut short, by a new target or its own deletion"
	}
	return whyNoLength(turn)
}

func (s subject) isOver(turn *timeline.Turn, limit time.Duration) bool {
	return turn.Shortest > limit && (s.Fidelity != recording.Snapshot || turn.Overdue > 0)
}

func (s subject) overrun(o *timeline.Operator, turn *timeline.Turn, limit time.Duration) result.Finding {
	verb := "took"
	if turn.State != timeline.Done {
		verb = "was not done after"
	}
	f := s.turnFinding(turn, fmt.Sprintf("the update to %s %s %s, over the limit of %s",
		turn.Upgrade.ToVersion, verb, reading(turn), text.Duration(limit)))
	f.Open = turn.State == timeline.Running
	f.Context = clockStart(turn)
	f.Evidence = s.evidence(o, timeline.Span{From: f.From, To: f.To})
	return f
}

// turnFinding spans the turn's shortest reading, and belongs to its hop alone.
func (s subject) turnFinding(turn *timeline.Turn, message string) result.Finding {
	f := s.finding(timeline.Span{From: turn.End.Add(-turn.Shortest), To: turn.End}, message)
	f.Releases = s.ReleasesOf(turn.Upgrade)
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

func clockStart(turn *timeline.Turn) string {
	s := fmt.Sprintf("the clock started no earlier than %s, when %s", text.Clock(turn.Earliest), turn.EarliestSign)
	if !turn.Latest.IsZero() {
		s += fmt.Sprintf(", and no later than %s, when %s", text.Clock(turn.Latest), turn.LatestSign)
	}
	if turn.Overdue > 0 {
		s += "; the cluster-version operator said it had waited over " + text.Duration(turn.Overdue)
	}
	return s
}
