package rules

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

var nodeReboot = Rule{
	Name:     "node-reboot",
	Sentence: "should not go Progressing when nodes reboot",
	Level:    Informing,
	Description: "Progressing turns True in the reboot phase, " +
		"which runs from machine-config's turn until every pool is updated, and outside the operator's own rollout. " +
		"machine-config is exempt.",
	Remedy: "Pods that move because a node is drained are not a rollout. Report Progressing only while the operand's " +
		"generation or version is changing, not whenever fewer pods are available than wanted.",
	needs: needsChanges,
	Check: checkNodeReboot,
}

func checkNodeReboot(p *Pass) {
	if p.operator.Name == timeline.MachineConfig {
		p.Skip("rebooting the nodes is its own rollout")
		return
	}
	reboots := p.timeline.Reboots(p.operator)
	if len(reboots.Sure) == 0 {
		p.skipIfQuiet("no reboot phase was seen")
	}
	for _, flip := range p.flips(reboots) {
		f := intervalFinding(&p.operator.Progressing, &flip)
		f.Context = "in the reboot phase, outside its own rollout"
		p.Report(f)
	}
}
