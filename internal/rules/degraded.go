package rules

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var degraded = Rule{
	Name:     "degraded",
	Sentence: "should not be Degraded during an upgrade",
	Default:  Blocking,
	Describe: func(*Policy) string {
		return "Degraded is True, however briefly, during an upgrade window. " +
			"An operator created during the upgrade is exempt until it is first Available."
	},
	Remedy: "Degraded=True means a lasting loss of quality of service. Rolling pods and rebooting nodes are part of an upgrade: " +
		"wait them out before reporting Degraded, or fix the fault that the reason names.",
	HasReasons: true,
	check: func(s subject, o *timeline.Operator) result.Case {
		return s.outages(o, &o.Degraded)
	},
}
