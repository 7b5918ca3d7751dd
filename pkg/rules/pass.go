package rules

import (
	"cmp"

	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Pass is one rule held against one operator. A rule asks it what happened and
// reports what is wrong. Whenever an answer rests on something that was not seen,
// Pass notes that, and the case is inconclusive unless a finding fails it.
type Pass struct {
	timeline *timeline.Timeline
	policy   *Policy
	// operator is nil for a rule about the whole run.
	operator *timeline.Operator

	result result.Case
	// inapplicable says why the rule had nothing to judge, if nothing is in doubt either.
	inapplicable string
}

// Report adds a finding. It needs a Message, unless it has a Condition. One with no
// times is dated at the end of the input. Only exceptions can excuse it.
func (p *Pass) Report(f result.Finding) {
	f.From = cmp.Or(f.From, f.To, p.timeline.To)
	f.To = cmp.Or(f.To, f.From)
	if f.Condition == "" {
		f.Message = cmp.Or(f.Message, "the rule gave no message")
	}
	f.Exception, f.ExcusedBy, f.Excusable = "", nil, false
	span := timeline.Span{From: f.From, To: f.To}
	if f.Reasons == nil {
		f.Reasons = []string{}
	}
	if f.Releases == nil {
		f.Releases = p.timeline.Releases(span)
	}
	f.OutsideUpgrade = !p.timeline.MayBeInUpgrade(span)
	f.PerhapsOutsideUpgrade = !f.OutsideUpgrade && !p.timeline.SurelyInUpgrade(span)
	p.result.Findings = append(p.result.Findings, f)
}

// Skip says that the rule does not apply. Its findings are listed, and fail nothing.
func (p *Pass) Skip(why string) {
	p.result.Outcome, p.result.Detail = result.Skip, why
}

// skipIfQuiet skips the case unless it has a finding or a doubt.
func (p *Pass) skipIfQuiet(why string) { p.inapplicable = why }

// doubt notes that an answer rests on something unseen. The case gives the first
// doubt, unless a later one has a sign against the operator.
func (p *Pass) doubt(d timeline.Doubt) {
	if p.result.Unseen == "" || (d.Suspect && !p.result.Suspect) {
		p.result.Unseen, p.result.Suspect = d.Why, d.Suspect
	}
}

// finish returns the case. Its outcome is settled by result.Conclude.
func (p *Pass) finish() result.Case {
	quiet := len(p.result.Findings) == 0 && p.result.Unseen == ""
	if quiet && p.inapplicable != "" && p.result.Outcome != result.Skip {
		p.Skip(p.inapplicable)
	}
	if p.result.Outcome == result.Skip {
		p.result.Unseen, p.result.Suspect = "", false
	}
	return p.result
}
