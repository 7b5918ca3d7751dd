package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var available = Rule{
	Name:     "available",
	Sentence: "should stay Available throughout an upgrade",
	Level:    Blocking,
	Description: "Available is False or Unknown, however briefly, during an upgrade window. " +
		"A new operator is exempt until it is first Available. " +
		"Not getting there is a finding once it has had its time limit, or 5m if no upgrade is waiting for it. " +
		"One that was deleted and made again is not new.",
	Remedy: "Available=False means that an admin must act now. If the operand was really down, fix its rollout " +
		"(replicas, disruption budget, readiness). If it was not, " +
		"let the operator ride out short failures before it reports one.",
	Check: checkAvailable,
}

func checkAvailable(p *Pass) {
	p.reportOutages("Available", "False", "Unknown")
	// A recreated operator's outage is a finding already.
	if birth, overdue := p.stillborn(); overdue && !p.reportedSince(birth.From) {
		p.Report(p.neverAvailable(birth))
	}
	if p.neverReported(&p.operator.Available) {
		p.skipIfQuiet("it never reported Available, which is status-contract's finding")
	}
}

func (p *Pass) reportedSince(moment time.Time) bool {
	return slices.ContainsFunc(p.result.Findings, func(f result.Finding) bool { return !f.From.Before(moment) })
}

func (p *Pass) neverAvailable(birth timeline.Birth) result.Finding {
	f := result.Finding{
		From: birth.From, To: birth.To, Open: true,
		Condition: "Available missing",
		Context:   "it was created during the upgrade and never became Available",
		Evidence:  p.evidence(birth.Span),
	}
	for _, interval := range p.operator.Available.Intervals {
		if birth.Contains(interval.From) {
			f.Condition = "Available=" + string(interval.Segments[0].Status)
			addSegments(&f, interval.Segments)
		}
	}
	if len(f.Segments) == 0 {
		addSegments(&f, []timeline.Segment{{From: birth.From}})
	}
	f.Message = cmp.Or(f.Message, f.Context)
	return f
}
