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
	switch {
	case s.isNew(o) && o.FirstAvailable.IsZero() && s.OpenGap(recording.KindOperator) == nil:
		c.Findings = append(c.Findings, s.neverAvailable(o))
	case !o.Available.Reported && s.Fidelity == recording.Full && c.Unseen == "" && c.Outcome != result.Skip:
		return skip("it never reported Available, which is status-contract's finding")
	}
	return c
}

func (s subject) neverAvailable(o *timeline.Operator) result.Finding {
	f := s.finding(timeline.Span{From: o.Created, To: cmp.Or(o.Deleted, s.To)}, "")
	f.Condition, f.Open = "Available missing", o.Deleted.IsZero()
	f.Evidence = s.evidence(o, timeline.Span{From: f.From, To: f.To})
	f.Context = "it was created during the upgrade and never became Available"
	for _, run := range o.Available.Runs {
		f.Condition = "Available=" + string(run.Segments[0].Status)
		addSegments(&f, run.Segments)
	}
	if len(f.Segments) == 0 {
		addSegments(&f, []timeline.Segment{{From: o.Created}})
	}
	f.Message = cmp.Or(f.Message, f.Context)
	return f
}
