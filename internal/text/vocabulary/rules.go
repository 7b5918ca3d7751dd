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
