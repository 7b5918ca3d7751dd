package rules

import (
	"cmp"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var available = Rule{
	Name:     "available",
	Sentence: "should stay Available throughout an upgrade",
	Default:  Blocking,
	Describe: func(*Policy) string {
		return "Available is False or Unknown, however briefly, during an upgrade window. " +
			"An operator created during the upgrade is exempt until it is first Available; never getting there is a finding."
	},
	Remedy: "Available=False means that an admin must act now. If the operand was really down, fix its rollout " +
		"(replicas, disruption budget, readiness). If it was not, let the operator ride out short failures before it reports one.",
	HasReasons: true,
	check:      checkAvailable,
}

func checkAvailable(s subject, o *timeline.Operator) result.Case {
	c := s.outages(o, &o.Available)
	for _, birth := range s.births(o) {
		if !birth.Available && s.OpenGap(recording.KindOperator) == nil {
			c.Findings = append(c.Findings, s.neverAvailable(o, birth))
		}
	}
	if !o.Available.Reported && len(c.Findings) == 0 && s.Fidelity == recording.Full && c.Unseen == "" && c.Outcome != result.Skip {
		return skip("it never reported Available, which is status-contract's finding")
	}
	return c
}

func (s subject) neverAvailable(o *timeline.Operator, birth timeline.Birth) result.Finding {
	f := s.finding(birth.Span, "")
	f.Condition, f.Open = "Available missing", o.Starting() && birth.To.Equal(s.To)
	f.Context = "it was created during the upgrade and never became Available"
	f.Evidence = s.evidence(o, birth.Span)
	for _, run := range o.Available.Runs {
		if birth.Contains(run.From) {
			f.Condition = "Available=" + string(run.Segments[0].Status)
			addSegments(&f, run.Segments)
		}
	}
	if len(f.Segments) == 0 {
		addSegments(&f, []timeline.Segment{{From: birth.From}})
	}
	f.Message = cmp.Or(f.Message, f.Context)
	return f
}
