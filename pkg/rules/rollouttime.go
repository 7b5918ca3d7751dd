package rules

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

var rolloutTime = Rule{
	Name:     "rollout-time",
	Sentence: "should finish rolling out within the time limit after reporting its version",
	Level:    Informing,
	Description: "An operator reports the new version within its time limit, " +
		"and then stays Progressing until the limit is past. time-limit cannot see that, " +
		"since the version is what ends a turn.",
	Remedy: "Report the new version only once the operands have it, so that the next stage waits for them. " +
		"If Progressing is about something else, end it when the rollout ends.",
	needs: needsChanges,
	Check: checkRolloutTime,
}

func checkRolloutTime(p *Pass) {
	limit, track := p.policy.Limit(p.operator.Name), &p.operator.Progressing
	p.skipIfQuiet(p.whyNoTurn())
	for _, turn := range p.operator.Turns {
		if turn.State != timeline.Done || turn.Shortest > limit || p.whyNotTimed(turn, limit) != "" {
			continue
		}
		p.skipIfQuiet("")
		deadline := turn.End.Add(limit - turn.Shortest)
		begun := timeline.Span{From: turn.End, To: turn.End.Add(p.policy.Upgrade.RolloutQuiet)}
		p.lookAtRollout(turn, limit)
		for _, interval := range track.Intervals {
			if !interval.Touches(begun) || !interval.To.After(deadline) {
				continue
			}
			// Where only lost history reaches the deadline, lookAtRollout has noted that.
			throughout := func(seen timeline.Span) bool { return seen.Overlaps(begun) && seen.To.After(deadline) }
			if !slices.ContainsFunc(interval.Seen(), throughout) {
				continue
			}
			f := intervalFinding(track, &interval)
			f.Releases = p.timeline.ReleasesOf(turn.Upgrade)
			f.Context = fmt.Sprintf("it reported %s at %s, and was still Progressing past its limit of %s",
				turn.Upgrade.ToVersion, text.Clock(turn.End), text.Duration(limit))
			p.Report(f)
		}
	}
}
