// Package rules holds the built-in rules, the policy that tunes them, and what it
// takes to write another. A rule is a value:
//
//	upgradeable := rules.Rule{
//		Name: "upgradeable", Sentence: "should stay Upgradeable", Level: rules.Blocking,
//		Check: func(p *rules.Pass) {
//			for _, i := range p.Intervals("Upgradeable", "False") {
//				p.Report(i.Finding())
//			}
//		},
//	}
//
// It knows no file format, no exception and no report, and needs no code for input
// that shows too little: [Pass] notes what it looked at. Give it to
// monitortests.Options or to rulesmain.Main, and test it with rulestest.
package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Rule is one check, which is held against each operator in turn.
type Rule struct {
	// Name is what policies and exceptions call it: lower-case words joined by hyphens.
	Name string
	// Sentence ends the rule's test names, as in "should stay Upgradeable". CI
	// systems key their history on it, so it should hold no limit and never change.
	Sentence string
	// Level is how much it counts, unless the policy says otherwise.
	Level Level
	// Description says what a finding is, and Remedy what to do about one. Both are optional.
	Description, Remedy string
	// Check reports what is wrong with one operator. It is called again and again
	// while a run is live, so it must depend on nothing but its Pass.
	Check func(*Pass)

	// describe stands in for a Description that depends on the policy.
	describe func(*Policy) string
	// wholeRun is set if it has one case, with no operator.
	wholeRun bool
	// hasReasons is set if its findings carry a condition's reasons, which an exception must then list.
	hasReasons bool
	// These say what the input must have for the rule to apply at all.
	needsChanges, needsWholeStatus, needsPods, needsJudgedTime bool
}

// Builtin returns the built-in rules, in the order in which they are reported.
// After changing the list, run `make generate`.
func Builtin() []Rule {
	return []Rule{
		available,
		degraded,
		timeLimit,
		scaleUp,
		coverage,
		nodeReboot,
		announcesUpgrade,
		degradedFlapping,
		statusContract,
		crashLoopReported,
		rolloutTime,
		upgradeTime,
		nodeUpdate,
		disruption,
	}
}

// Applied returns the built-in rules, those given to [LoadPolicy] and the policy
// file's own, each with its level and description under this policy.
func (p *Policy) Applied() []Rule {
	applied := slices.Concat(Builtin(), p.added)
	for i := range applied {
		rule := &applied[i]
		rule.Level = cmp.Or(p.Rules[rule.Name], rule.Level)
		if rule.describe != nil {
			rule.Description = rule.describe(p)
		}
	}
	return applied
}

var ruleName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

const (
	maxName     = 63
	maxSentence = 200
)

// add makes a rule part of the policy, or says what is wrong with it.
func (p *Policy) add(rule Rule) error {
	name := text.Line(rule.Name, maxName)
	switch {
	case !ruleName.MatchString(rule.Name) || len(rule.Name) > maxName:
		return fmt.Errorf("%q is no name for a rule: use up to %d lower-case letters, digits and hyphens",
			name, maxName)
	case strings.TrimSpace(rule.Sentence) == "" || rule.Sentence != text.Line(rule.Sentence, maxSentence):
		return fmt.Errorf(`rule %q needs a sentence of one short line, such as "should stay Upgradeable"`, name)
	case !slices.Contains([]Level{Blocking, Informing, Off}, rule.Level):
		return fmt.Errorf("rule %q needs a level: blocking, informing or off", name)
	case rule.Check == nil:
		return fmt.Errorf("rule %q has no Check function", name)
	}
	for _, other := range slices.Concat(Builtin(), p.added) {
		if other.Name == rule.Name {
			return fmt.Errorf("there is already a rule named %q: give this one another name", name)
		}
		if other.Sentence == rule.Sentence {
			return fmt.Errorf("rule %q has the sentence of rule %q, so their tests would have one name: "+
				"give it another", name, other.Name)
		}
	}
	p.added = append(p.added, rule)
	return nil
}
