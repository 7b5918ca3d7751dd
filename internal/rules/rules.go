// Package rules holds the rules and the policy that tunes them.
package rules

// Rule is one check.
type Rule struct {
	Name string
	// HasReasons is set if its findings carry a condition's reasons.
	HasReasons bool
	// WholeRun is set if it has one case, with no operator and no findings.
	WholeRun bool
	Default  Level
}

// All lists the rules in the order that they are reported.
var All = []Rule{{Name: "available", HasReasons: true}, {Name: "degraded", HasReasons: true}, {Name: "time-limit"}, {Name: "scale-up", HasReasons: true}, {Name: "coverage", WholeRun: true},
	{Name: "node-reboot", HasReasons: true}, {Name: "announces-upgrade"}, {Name: "degraded-flapping", HasReasons: true}, {Name: "status-contract"}, {Name: "crashloop-reported"}}
