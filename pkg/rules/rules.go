// Package rules holds the rules and the policy that tunes them. A rule is a
// value and a pure function of the timeline: it knows no file format, no
// exception and no report.
package rules

import (
	"time"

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

	// needs is what the input must have for the rule to apply at all.
	needs need
	check func(*Pass)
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
	rolloutTime,
}

// Check returns one case for each rule and operator. Their outcomes are
// settled by result.Conclude.
func Check(t *timeline.Timeline, policy *Policy) []result.Case {
	var cases []result.Case
	for _, rule := range All {
		if rule.WholeRun {
			cases = append(cases, rule.apply(&Pass{timeline: t, policy: policy}))
			continue
		}
		for _, operator := range t.Operators {
			cases = append(cases, rule.apply(&Pass{timeline: t, policy: policy, operator: operator}))
		}
	}
	return cases
}

func (r *Rule) apply(p *Pass) result.Case {
	level := p.policy.Level(*r)
	why := lacking(p.timeline, r.needs)
	if level == Off {
		why = "the policy turns this rule off"
	}
	if why == "" {
		r.check(p)
	} else {
		p.Skip(why)
	}
	c := p.finish()
	c.Rule, c.Blocking = r.Name, level == Blocking
	if p.operator != nil {
		c.Operator = p.operator.Name
	}
	return c
}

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

// startGrace is how long an operator that is created outside of its turn may take
// to become Available.
const startGrace = 5 * time.Minute

// StartAllowance is how long an operator may take from its creation to Available.
// While an upgrade waits for it, that is its time limit.
func (p *Policy) StartAllowance(t *timeline.Timeline, o *timeline.Operator) time.Duration {
	if u := t.LastUpgrade(); u != nil && u.Completed.IsZero() {
		return p.Limit(o.Name)
	}
	return min(startGrace, p.Limit(o.Name))
}
