package rules

import "github.com/upgrade-conformance/upgrade-monitor/internal/sight"

var nodeReboot = Rule{
	Name:       "node-reboot",
	Sentence:   "should not go Progressing when nodes reboot",
	Level:      Informing,
	hasReasons: true,
	Description: "Progressing turns True in the reboot phase, " +
		"which runs from machine-config's turn until every pool is updated, and outside the operator's own rollout. " +
		"With --scope all, any other reboot of a node counts too. machine-config is exempt.",
	Remedy: "Pods that move because a node is drained are not a rollout. Report Progressing only while the operand's " +
		"generation or version is changing, not whenever fewer pods are available than wanted.",
	needsChanges: true,
	Check:        checkNodeReboot,
}

func checkNodeReboot(p *Pass) {
	if p.operator.Name == sight.MachineConfig {
		p.Skip("rebooting the nodes is its own rollout")
		return
	}
	reboots := p.Rebooting()
	if len(reboots.set.Sure) == 0 {
		p.skipIfQuiet("no reboot phase was seen")
	}
	for _, flip := range p.Onsets(reboots.Minus(p.OwnRollout()), "Progressing", "True") {
		f := flip.Finding()
		f.Context = "in the reboot phase, outside its own rollout"
		p.Report(f)
	}
}
