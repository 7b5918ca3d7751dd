package rules

import (
	"fmt"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var rolloutTime = Rule{
	Name:       "rollout-time",
	Sentence:   "should finish rolling out within the time limit after reporting its version",
	Level:      Informing,
	hasReasons: true,
	Description: "An operator reports the new version within its time limit, " +
		"and then stays Progressing until the limit is past. time-limit cannot see that, " +
		"since the version is what ends a turn.",
	Remedy: "Report the new version only once the operands have it, so that the next stage waits for them. " +
		"If Progressing is about something else, end it when the rollout ends.",
	needsChanges: true,
	Check:        checkRolloutTime,
}

func checkRolloutTime(p *Pass) {
	limit := p.policy.Limit(p.operator.Name)
	p.skipForNoTurn("")
	for _, turn := range p.operator.Turns {
		// In a rollback, one that had never left the target has nothing to roll out.
		worked := turn.State == result.TurnDone && !turn.Latest.IsZero()
		if worked && turn.Shortest <= limit && p.whyNotTimed(turn, limit) == "" {
			p.skipIfQuiet("")
			p.reportLateRollout(turn, limit)
			p.needsWholeUpgrades()
		}
	}
}

func (p *Pass) reportLateRollout(turn *timeline.Turn, limit time.Duration) {
	track := &p.operator.Progressing
	// Without the ClusterVersion, it may have been rolling out another release.
	unseen := sight.Possibly(p.timeline.Sight.Blind(recording.KindClusterVersion)...)
	quiet, pastLimit := p.policy.Upgrade.RolloutQuiet, turn.Past(limit).Minus(unseen)
	if turn.Rollout.Meets(pastLimit) != sight.No {
		p.doubtWithin(sight.Set{Possible: turn.Rollout.Possible}, track.Unseen.Why)
	}
	for _, interval := range track.Intervals {
		when := interval.When()
		if interval.Open {
			when = when.Onward()
		}
		// A brief one that begins some time after the version is about something else.
		rollout := when.Meets(turn.After(sight.RaceWindow)).Or(when.Meets(turn.After(quiet)).And(when.LongerThan(quiet)))
		late := rollout.And(when.Meets(pastLimit)).And(turn.When().LongerThan(limit).Not())
		if len(when.Sure) > 1 || turn.MayLag {
			late = late.And(sight.Maybe) // It may have been two rollouts, or still its turn.
		}
		if p.surely(late, func() sight.Cause {
			cause := whyUnsure(turn)
			cause.Words = "it was still Progressing after it reported its version, perhaps past its limit of " +
				text.Duration(limit)
			return cause
		}) {
			f := intervalFinding(track.Type, &interval)
			f.Releases = p.timeline.ReleasesOf(turn.Upgrade)
			f.Context = fmt.Sprintf("it reported %s at %s, and was still Progressing past its limit of %s",
				turn.Upgrade.ToVersion, text.Clock(turn.End), text.Duration(limit))
			p.Report(f)
		}
	}
}
