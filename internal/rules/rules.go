// Package rules holds the rules and the policy that tunes them. A rule is a
// value and a pure function of the timeline: it knows no file format, no
// exception and no report.
package rules

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Rule is one check.
type Rule struct {
	Name string
	// Sentence ends the rule's test names. CI systems key their history on it,
	// so it holds no limit and never changes.
	Sentence string
	Default  Level
	// Describe says what a finding is, with the policy's limits.
	Describe func(*Policy) string
	// Remedy says what to do about a failure.
	Remedy string
	// HasReasons is set if its findings carry a condition's reasons.
	HasReasons bool
	// WholeRun is set if it has one case, with no operator and no findings.
	WholeRun bool

	// check fills in a case's findings, or says why it can't. The outcome follows
	// from that. The operator is nil for a WholeRun rule.
	check func(subject, *timeline.Operator) result.Case
}

// All lists the rules in the order that they are reported.
var All = []Rule{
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
}

// subject is what a rule is held against.
type subject struct {
	*timeline.Timeline
	policy *Policy
}

// Check returns one case for each rule and operator. Their outcomes are
// settled by result.Conclude.
func Check(t *timeline.Timeline, policy *Policy) []result.Case {
	s := subject{t, policy}
	var cases []result.Case
	for _, rule := range All {
		if rule.WholeRun {
			cases = append(cases, s.apply(rule, nil))
			continue
		}
		for _, operator := range t.Operators {
			cases = append(cases, s.apply(rule, operator))
		}
	}
	return cases
}

func (s subject) apply(rule Rule, operator *timeline.Operator) result.Case {
	level := s.policy.Level(rule)
	c := skip("the policy turns this rule off")
	if level != Off {
		c = rule.check(s, operator)
	}
	c.Rule, c.Blocking = rule.Name, level == Blocking
	if operator != nil {
		c.Operator = operator.Name
	}
	return c
}

func skip(why string) result.Case { return result.Case{Outcome: result.Skip, Detail: why} }

// TimelineOptions returns the part of the policy that shapes a timeline.
func (p *Policy) TimelineOptions() timeline.Options {
	return timeline.Options{
		Stages:        p.Stages,
		UpgradeSettle: p.Upgrade.Settle,
		RolloutQuiet:  p.Upgrade.RolloutQuiet,
		JoinSettle:    p.ScaleUp.Settle,
		JoinMax:       p.ScaleUp.Max,
	}
}
