package judge

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Require names the rules that must have had something to judge.
func (j *Judge) Require(rules []string) error {
	var known []string
	for _, rule := range j.Policy.Applied() {
		known = append(known, rule.Name)
	}
	for _, rule := range rules {
		name, err := vocabulary.OneOf("rule", rule, known)
		if err != nil {
			return fmt.Errorf("--require: %w", err)
		}
		j.required = append(j.required, name)
	}
	return nil
}

// enforceRequired turns the skips of required rules into doubt, and makes their doubt
// block whatever their level. Where a rule passed for some operators, a skip only means
// that it is not meant for that one, and stands unless that operator was chosen.
func (j *Judge) enforceRequired(cases []result.Case) {
	for _, rule := range j.required {
		applied := len(j.chosen) == 0 && slices.ContainsFunc(cases, func(c result.Case) bool {
			return c.Rule == rule && c.Outcome != result.Skip && len(c.Findings) == 0 && len(c.Causes) == 0
		})
		for i := range cases {
			c := &cases[i]
			if c.Rule != rule {
				continue
			}
			if c.Outcome == result.Skip && !applied {
				*c = result.Case{Rule: rule, Operator: c.Operator, Causes: []result.Cause{skipAsCause(c)}}
			}
			c.Blocking = c.Blocking || len(c.Causes) > 0 && len(c.Findings) == 0
		}
	}
}

// skipAsCause only counts a skipped case's findings, which would fail it if they stayed.
func skipAsCause(c *result.Case) result.Cause {
	message := c.Rule + " is required, and was skipped"
	if c.Detail != "" {
		message += ": " + c.Detail
	}
	if len(c.Findings) > 0 {
		message += " (with " + text.Count(len(c.Findings), "finding") + ")"
	}
	return result.Cause{Code: result.CauseRequired, Message: message}
}
