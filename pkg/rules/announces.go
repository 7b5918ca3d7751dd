package rules

import (
	"fmt"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

var announcesUpgrade = Rule{
	Name:     "announces-upgrade",
	Sentence: "should go Progressing for its own update",
	Level:    Informing,
	describe: func(p *Policy) string {
		return fmt.Sprintf("In a minor or major upgrade, a turn whose shortest reading is over %s "+
			"has no Progressing=True in the operator's own rollout.", text.Duration(p.AnnouncesUpgrade.After))
	},
	Remedy: "Set Progressing=True when the operator starts to move to a new version, " +
		"and back to False when it reports that version.",
	needsChanges: true,
	Check:        checkAnnouncesUpgrade,
}

func checkAnnouncesUpgrade(p *Pass) {
	why, judged := "", false
	for _, turn := range p.operator.Turns {
		why = whyNoLength(turn)
		if !turn.Upgrade.ChangesMinor() {
			why = "it was not a minor or major upgrade"
		}
		if why != "" {
			continue
		}
		judged = true
		if p.wasSilent(turn) {
			p.Report(p.turnFinding(turn, fmt.Sprintf(
				"it never went Progressing in %s of updating to %s", reading(turn), turn.Upgrade.ToVersion)))
		}
	}
	if judged {
		p.needsWholeUpgrades()
	} else {
		p.skipForNoTurn(why)
	}
}

func (p *Pass) wasSilent(turn *timeline.Turn) bool {
	track := &p.operator.Progressing
	announced := track.When().Meets(turn.Rollout)
	seen := p.timeline.Contains(turn.Earliest) && p.timeline.Contains(turn.End.Add(sight.RaceWindow))
	if !seen || turn.MayLag || turn.Unbounded != nil {
		announced = announced.Or(sight.Maybe) // Some of its turn lies outside the input.
	}
	long := turn.When().LongerThan(p.policy.AnnouncesUpgrade.After)
	if long == sight.Maybe && turn.WhollySeen {
		return false // No input could say more than its shortest reading.
	}
	return p.surely(long.And(announced.Not()), func() sight.Cause {
		p.doubtWithin(sight.Set{Possible: turn.Rollout.Possible}, track.Unseen.Why)
		return whyUnsure(turn)
	})
}
