package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// conditionRule is a rule that a policy file spells out.
type conditionRule struct {
	name, sentence    string
	condition, status string
	level             Level
	// operators is empty for all.
	operators []string
	// reasons is empty for any.
	reasons    []glob.Glob
	longerThan time.Duration
}

func (c *conditionRule) check(p *Pass) {
	for _, name := range c.operators {
		p.refuseNearMiss("operator", name, slices.Concat(p.timeline.OperatorNames(), vocabulary.Operators))
	}
	if len(c.operators) > 0 && !slices.Contains(c.operators, p.operator.Name) {
		p.Skip("the rule is for other operators")
		return
	}
	asked := p.condition(c.condition, []string{c.status})
	if len(c.reasons) > 0 {
		asked.Reasons = c.isAbout
	}
	for _, interval := range p.intervalsOf(p.timeline.Track(p.operator, asked)) {
		if c.longerThan == 0 || interval.LongerThan(c.longerThan) {
			p.Report(interval.Finding())
		}
	}
}

func (c *conditionRule) isAbout(reason string) bool {
	return slices.ContainsFunc(strings.Split(reason, "::"), func(part string) bool {
		return glob.AnyMatches(c.reasons, part)
	})
}

func (c *conditionRule) rule() Rule {
	rule := Rule{Name: c.name, Sentence: c.sentence, Level: c.level, Check: c.check}
	// A test's name holds no limit, and two rules may differ in nothing else.
	if rule.Sentence == "" {
		rule.Sentence = fmt.Sprintf("should not report %s=%s (%s)", c.condition, c.status, c.name)
	}
	length := "however briefly"
	if c.longerThan > 0 {
		length = "for over " + text.Duration(c.longerThan)
	}
	rule.Description = fmt.Sprintf("%s is %s, %s, during an upgrade window.", c.condition, c.status, length)
	if len(c.reasons) > 0 {
		rule.Description += text.Printable(fmt.Sprintf(" Only the reasons %q count.", c.reasons))
	}
	if len(c.operators) > 0 {
		rule.Description += " It is for " + strings.Join(c.operators, ", ") + " alone."
	}
	rule.Remedy = "Fix the fault that the condition's reason and message name."
	return rule
}

// maxConditionRules bounds the cases that a policy file can ask for.
const maxConditionRules = 200

func (p *Policy) readConditionRules(list yamlfile.Value) {
	if len(list.List()) > maxConditionRules {
		list.Faultf("has more than the limit of %d rules", maxConditionRules)
		return
	}
	for _, v := range list.List() {
		c, whole := readConditionRule(v)
		if !whole {
			continue
		}
		if err := p.add(c.rule()); err != nil {
			v.Faultf("%s", err)
		}
		p.named = append(p.named, c.operators...)
		p.conditions = append(p.conditions, c.condition)
	}
}

// Conditions returns the condition types that the policy file's own rules are about, sorted.
func (p *Policy) Conditions() []string {
	return slices.Compact(slices.Sorted(slices.Values(p.conditions)))
}

func readConditionRule(v yamlfile.Value) (c *conditionRule, whole bool) {
	c = &conditionRule{}
	verbatim := func(s string) (string, error) { return s, nil }
	given := yamlfile.Fields{
		"name":       yamlfile.Into(&c.name, verbatim),
		"sentence":   yamlfile.Into(&c.sentence, verbatim),
		"condition":  yamlfile.Into(&c.condition, parseConditionType),
		"status":     yamlfile.Into(&c.status, parseStatus),
		"level":      yamlfile.Into(&c.level, parseLevel),
		"longerThan": yamlfile.Into(&c.longerThan, yamlfile.Duration),
		"reasons": func(reasons yamlfile.Value) {
			if len(reasons.List()) == 0 {
				reasons.Faultf("is empty: name some reasons, or remove it to mean any")
			}
			c.reasons = yamlfile.Each(reasons, glob.Parse)
		},
		"operators": func(operators yamlfile.Value) {
			if len(operators.List()) == 0 {
				operators.Faultf("is empty: name some operators, or remove it to mean all")
			}
			c.operators = yamlfile.Each(operators, vocabulary.Operator)
		},
	}.Read(v)
	for _, required := range []struct{ key, example string }{
		{"name", "upgradeable"}, {"condition", "Upgradeable"}, {"status", `"False"`}, {"level", "blocking"},
	} {
		if given != nil && !given[required.key] {
			v.Faultf("a rule has no %s: add one, such as %s: %s", required.key, required.key, required.example)
		}
	}
	return c, given["name"] && c.condition != "" && c.status != "" && c.level != ""
}

var conditionType = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_./-]{0,99}$`)

// parseConditionType refuses a slip in a well-known type, which would match nothing and pass.
func parseConditionType(s string) (string, error) {
	if !conditionType.MatchString(s) {
		return "", fmt.Errorf("%s is no condition type: write one such as Upgradeable", yamlfile.Quote(s))
	}
	if meant := misspelt(s); meant != "" {
		return "", fmt.Errorf("no operator reports a condition %s: did you mean %q?", yamlfile.Quote(s), meant)
	}
	return s, nil
}

var knownStatuses = vocabulary.Names(recording.True, recording.False, recording.Unknown)

func parseStatus(s string) (string, error) {
	// Unquoted, YAML tools write False back as false.
	if i := slices.IndexFunc(knownStatuses, func(known string) bool { return strings.EqualFold(s, known) }); i >= 0 {
		return knownStatuses[i], nil
	}
	return vocabulary.OneOf("status", s, knownStatuses)
}
