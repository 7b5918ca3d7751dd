package vocabulary

import "slices"

// Rule is what a list of exceptions needs to know of a rule.
type Rule struct {
	Name string
	// HasReasons is set if its findings always carry a condition's reasons, and
	// NoReasons if they never do. Neither is known of another team's rule.
	HasReasons, NoReasons bool
	// WholeRun is set if it has one case, with no operator.
	WholeRun bool
}

// Rules describes the built-in rules. A spec of theirs keeps it in step.
var Rules = []Rule{
	{Name: "available", HasReasons: true},
	{Name: "degraded", HasReasons: true},
	{Name: "time-limit", NoReasons: true},
	{Name: "scale-up", HasReasons: true},
	{Name: "coverage", WholeRun: true},
	{Name: "node-reboot", HasReasons: true},
	{Name: "announces-upgrade", NoReasons: true},
	{Name: "degraded-flapping", HasReasons: true},
	{Name: "status-contract", NoReasons: true},
	{Name: "crashloop-reported", NoReasons: true},
	{Name: "rollout-time", HasReasons: true},
	{Name: "upgrade-time", NoReasons: true, WholeRun: true},
	{Name: "node-update", NoReasons: true, WholeRun: true},
}

// RuleNames lists the built-in rules, and then the added ones.
func RuleNames(added ...string) []string {
	var names []string
	for _, rule := range Rules {
		names = append(names, rule.Name)
	}
	return append(names, added...)
}

// RuleNamed describes a built-in rule. Of any other it knows only the name.
func RuleNamed(name string) Rule {
	if i := slices.IndexFunc(Rules, func(rule Rule) bool { return rule.Name == name }); i >= 0 {
		return Rules[i]
	}
	return Rule{Name: name}
}
