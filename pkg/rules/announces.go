package rules

import (
	"fmt"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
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
	needs: needsChanges,
	Check: checkAnnouncesUpgrade,
}

func checkAnnouncesUpgrade(p *Pass) {
	why, judged := p.whyNoTurn(), false
	for _, turn := range p.operator.Turns {
		why = whyNoLength(turn)
		if !turn.Upgrade.ChangesMinor() {
			why = "it was not a minor or major upgrade"
		}
		if why != "" {
			continue
		}
		judged = true
		if p.silentOver(turn, p.policy.AnnouncesUpgrade.After) {
			p.Report(p.turnFinding(turn, fmt.Sprintf(
				"it never went Progressing in %s of updating to %s", reading(turn), turn.Upgrade.ToVersion)))
		}
	}
	if !judged {
		p.Skip(why)
	}
}
