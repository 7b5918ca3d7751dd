package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var timeLimit = Rule{
	Name:     "time-limit",
	Sentence: "should finish its update within the time limit",
	Level:    Blocking,
	describe: func(p *Policy) string {
		limits := []string{text.Duration(p.TimeLimit.Default)}
		for _, name := range slices.Sorted(maps.Keys(p.TimeLimit.Operators)) {
			limits = append(limits, fmt.Sprintf("(%s: %s)", name, text.Duration(p.TimeLimit.Operators[name])))
		}
		return fmt.Sprintf("An operator's turn takes longer than %s, done or not, on a cluster of up to %d nodes. "+
			"The start of a turn is bracketed: it fails if even the shortest reading is over, passes if it is done "+
			"and the longest reading is within, and is otherwise inconclusive.",
			strings.Join(limits, " "), p.TimeLimit.MaxNodes)
	},
	Remedy: "Find what the operator waited for, from its Progressing messages and its pods. " +
		"Make that rollout faster or more parallel, and report the new versions as soon as it is through.",
	Check: checkTimeLimit,
}

func checkTimeLimit(p *Pass) {
	limit := p.policy.Limit(p.operator.Name)
	why, timed := "", false
	// The longest turn lasted at least as long as any is known to have, and at most as
	// long as any may have.
	var longest *timeline.Turn
	var atMost time.Duration
	for _, turn := range p.operator.Turns {
		why = p.whyNotTimed(turn, limit)
		timed = timed || why == ""
		if why == "" && p.tookOver(turn, limit) {
			p.Report(p.overrun(turn, limit))
		}
		// A turn that was cut short is not judged, but it took its time all the same.
		if whyNoLength(turn) != "" {
			continue
		}
		atMost = max(atMost, turn.Longest)
		if longest == nil || turn.Shortest >= longest.Shortest {
			longest = turn
		}
	}
	if !timed {
		p.skipForNoTurn(why)
		return
	}
	p.needsWholeUpgrades()
	if atMost == 0 && longest.Unbounded != nil {
		return
	}
	p.result.Elapsed = bracketed(longest.Shortest, atMost)
	if len(p.result.Findings) == 0 {
		p.result.Detail = clockStart(longest)
	}
}

func (p *Pass) whyNotTimed(turn *timeline.Turn, limit time.Duration) string {
	if nodes, most := turn.Upgrade.PeakNodes, p.policy.TimeLimit.MaxNodes; nodes > most {
		return fmt.Sprintf("the cluster had %d nodes, and the limit holds for up to %d", nodes, most)
	}
	if wasCutShort(turn, limit) {
		return "its turn was cut short, by a new target or its own deletion"
	}
	return whyNoLength(turn)
}

func (p *Pass) overrun(turn *timeline.Turn, limit time.Duration) result.Finding {
	f := p.turnFinding(turn, fmt.Sprintf("the update to %s %s %s, over the limit of %s",
		turn.Upgrade.ToVersion, tookOrNotDone(turn.State != result.TurnDone), reading(turn), text.Duration(limit)))
	f.Open = turn.State == result.TurnRunning
	f.Context = clockStart(turn)
	f.Evidence = p.evidence(sight.Span{From: f.From, To: f.To})
	return f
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
