package rules

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var announcesUpgrade = Rule{
	Name:     "announces-upgrade",
	Sentence: "should go Progressing for its own update",
	Default:  Informing,
	Describe: func(p *Policy) string {
		return fmt.Sprintf("In a minor or major upgrade, a turn whose shortest reading is over %s has no Progressing=True "+
			"in the operator's own rollout.", text.Duration(p.AnnouncesUpgrade.After))
	},
	Remedy: "Set Progressing=True when the operator starts to move to a new version, and back to False when it reports that version.",
	check:  checkAnnouncesUpgrade,
}

func checkAnnouncesUpgrade(s subject, o *timeline.Operator) result.Case {
	if s.Fidelity == recording.Snapshot {
		return skip(snapshotShowsNoChange)
	}
	c := skip(s.whyNoTurn(o))
	for _, turn := range o.Turns {
		why := whyNoLength(turn)
		if !turn.Upgrade.ChangesMinor() {
			why = "it was not a minor or major upgrade"
		}
		if why != "" {
			if c.Outcome == result.Skip {
				c.Detail = why
			}
			continue
		}
		c.Outcome, c.Detail = result.Pass, ""
		announcedIn := func(rollout timeline.Span) bool {
			return slices.ContainsFunc(o.Progressing.Runs, func(run timeline.Run) bool { return run.Touches(rollout) })
		}
		after := s.policy.AnnouncesUpgrade.After
		switch doubt := doubtIn(&o.Progressing, []timeline.Span{turn.Rollout}); {
		case announcedIn(turn.SureRollout) || turn.Longest <= after:
		case turn.State == timeline.Unshown:
			if !announcedIn(turn.Rollout) {
				c.Unseen = "the log does not show how long its turn took"
			}
		case doubt != "":
			c.Unseen = doubt
		case announcedIn(turn.Rollout) || turn.Shortest <= after:
			if turn.Blurred {
				c.Unseen = "history was lost during its turn, which took " + reading(turn)
			}
		case turn.Upgrade.Late && turn.Earliest.Before(s.From):
			c.Unseen = "its turn may have begun before the input does"
		default:
			c.Findings = append(c.Findings, s.turnFinding(turn, fmt.Sprintf(
				"it never went Progressing in %s of updating to %s", reading(turn), turn.Upgrade.ToVersion)))
		}
	}
	return c
}
