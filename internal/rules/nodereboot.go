package rules

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var nodeReboot = Rule{
	Name:     "node-reboot",
	Sentence: "should not go Progressing when nodes reboot",
	Default:  Informing,
	Describe: func(*Policy) string {
		return "Progressing turns True in the reboot phase, which runs from machine-config's turn until every pool is updated, " +
			"and outside the operator's own rollout. machine-config is exempt."
	},
	Remedy: "Pods that move because a node is drained are not a rollout. Report Progressing only while the operand's " +
		"generation or version is changing, not whenever fewer pods are available than wanted.",
	HasReasons: true,
	check:      checkNodeReboot,
}

func checkNodeReboot(s subject, o *timeline.Operator) result.Case {
	reboots, sure := s.Reboots()
	switch {
	case s.Fidelity == recording.Snapshot:
		return skip(snapshotShowsNoChange)
	case o.Name == timeline.MachineConfig:
		return skip("rebooting the nodes is its own rollout")
	case len(reboots) == 0:
		return skip("no reboot phase was seen")
	}
	return s.flips(o, reboots, sure, func(*timeline.Run) string { return "in the reboot phase, outside its own rollout" })
}
