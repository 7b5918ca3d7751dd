package rules

import (
	"cmp"
	"slices"
	"strings"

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
	if births := p.timeline.JudgedBirths(p.operator); p.operator.Starting() && len(births) > 0 {
		p.reportStillborn(births[len(births)-1])
	}
	for i := range p.result.Findings {
		f := &p.result.Findings[i]
		for _, said := range uptime.Witness(p.probes(), p.operator.Name, sight.Span{From: f.From, To: f.To}) {
			f.Context = strings.TrimPrefix(f.Context+"; "+said, "; ")
		}
	}
}

// reportStillborn is for an operator that has had its time to become Available and has not.
// If the input ends sooner, that is a doubt.
func (p *Pass) reportStillborn(birth timeline.Birth) {
	if birth.Available || birth.Deleted {
		return
	}
	allowed := p.timeline.StartAllowance(p.policy.Limit(p.operator.Name))
	starting := sight.Surely(birth.Span).Onward()
	late := starting.LongerThan(allowed).And(starting.Meets(p.timeline.Judged))
	if birth.Undated {
		late = late.And(sight.Maybe)
	}
	why := sight.Because(result.CauseEarlyEnd,
		"it was still starting when it was last seen, "+text.Duration(birth.Duration())+" after it was created")
	// A recreated operator's outage is a finding already.
	reported := slices.ContainsFunc(p.result.Findings, func(f result.Finding) bool { return !f.From.Before(birth.From) })
	if overdue := p.surely(late, func() sight.Cause { return why }); !overdue || reported {
		return
	}
	f := result.Finding{From: birth.From, To: birth.To, Open: true, Condition: "Available missing"}
	f.Context, f.Evidence = "it was created during the upgrade and never became Available", p.evidence(birth.Span)
	segments := []timeline.Segment{{From: birth.From}}
	for _, interval := range p.operator.Available.Intervals {
		if birth.Contains(interval.From) { // Only Available=True would have ended it.
			f.Condition, segments = "Available="+string(interval.Segments[0].Status), interval.Segments
		}
	}
	addSegments(&f, segments)
	f.Message = cmp.Or(f.Message, f.Context)
	p.Report(f)
}
