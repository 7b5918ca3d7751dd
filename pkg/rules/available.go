package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/uptime"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var available = Rule{
	Name:       "available",
	Sentence:   "should stay Available throughout an upgrade",
	Level:      Blocking,
	hasReasons: true,
	Description: "Available is False or Unknown, however briefly, during an upgrade window. " +
		"A new operator is exempt until it is first Available. " +
		"Not getting there is a finding once it has had its time limit, or 5m if no upgrade is waiting for it. " +
		"One that was deleted and made again is not new. Only Available=True ends an outage. " +
		"On a single node, an outage is exempt if it clears within 5m of the window.",
	Remedy: "Available=False means that an admin must act now. If the operand was really down, fix its rollout " +
		"(replicas, disruption budget, readiness). If it was not, " +
		"let the operator ride out short failures before it reports one.",
	Check: checkAvailable,
}

func checkAvailable(p *Pass) {
	p.reportOutages(&p.operator.Available)
	// A recreated operator's outage is a finding already.
	if birth, overdue := p.stillborn(); overdue && !p.reportedSince(birth.From) {
		p.Report(p.neverAvailable(birth))
	}
	for i := range p.result.Findings {
		f := &p.result.Findings[i]
		for _, said := range uptime.Witness(p.probes(), p.operator.Name, sight.Span{From: f.From, To: f.To}) {
			f.Context = strings.TrimPrefix(f.Context+"; "+said, "; ")
		}
	}
}

// stillborn returns the birth of an operator that has had its time to become
// Available and has not. If the input ends sooner, that is a doubt.
func (p *Pass) stillborn() (birth timeline.Birth, overdue bool) {
	births := p.timeline.JudgedBirths(p.operator)
	if !p.operator.Starting() || len(births) == 0 {
		return birth, false
	}
	birth = births[len(births)-1]
	if birth.Available || birth.Deleted {
		return birth, false
	}
	allowed := p.timeline.StartAllowance(p.policy.Limit(p.operator.Name))
	starting := sight.Surely(birth.Span).Onward()
	late := starting.LongerThan(allowed).And(starting.Meets(p.timeline.Judged))
	if birth.Undated {
		late = late.And(sight.Maybe)
	}
	return birth, p.surely(late, func() sight.Cause {
		return sight.Because(result.CauseEarlyEnd,
			"it was still starting when it was last seen, "+text.Duration(birth.Duration())+" after it was created")
	})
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
