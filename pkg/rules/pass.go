package rules

import (
	"cmp"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Pass is one rule held against one operator. A rule asks it what happened and
// reports what is wrong. Whenever an answer rests on something that was not seen,
// Pass notes that, and the case is inconclusive unless a finding fails it.
type Pass struct {
	*run
	// operator is nil for a rule about the whole run.
	operator *timeline.Operator

	result result.Case
	// inapplicable says why the rule had nothing to judge, if nothing is in doubt either.
	inapplicable string
	// exempt are the outages that the case lists if it is skipped for that reason.
	exempt []Interval
	// err is a slip in the rule itself.
	err error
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
	span := sight.Span{From: f.From, To: f.To}
	if f.Reasons == nil {
		f.Reasons = []string{}
	}
	if f.Releases == nil {
		f.Releases = p.timeline.Releases(span)
	}
	f.OutsideUpgrade = !p.timeline.InUpgrade.Possible.Overlaps(span)
	f.PerhapsOutsideUpgrade = !f.OutsideUpgrade && !p.timeline.InUpgrade.Sure.Overlaps(span)
	p.result.Findings = append(p.result.Findings, f)
}

// Skip says that the rule does not apply. Its findings are listed, and fail nothing.
func (p *Pass) Skip(why string) {
	p.result.Outcome, p.result.Detail = result.Skip, why
}

// skipIfQuiet skips the case unless it has a finding or a doubt.
func (p *Pass) skipIfQuiet(why string) { p.inapplicable = why }

// surely is where every question about a violation is concluded. What is sure counts
// against the operator, what is only possible leaves the case inconclusive, and the
// rest passes.
func (p *Pass) surely(violated sight.Answer, why func() sight.Cause) bool {
	if violated == sight.Maybe {
		p.doubt(why())
	}
	return violated == sight.Yes
}

// doubt notes that a violation is possible. The case gives the first cause, unless a
// later one has a sign against the operator.
func (p *Pass) doubt(causes ...sight.Cause) {
	for _, c := range causes {
		if len(p.result.Causes) == 0 || c.Suspect && !p.result.Suspect {
			p.result.Causes, p.result.Suspect = []result.Cause{{Code: c.Code, Message: c.Words}}, c.Suspect
		}
	}
}

// doubtWithin notes those of the causes that hide some of a window. A sign against the
// operator counts only in the window's sure part.
func (p *Pass) doubtWithin(window sight.Set, causes []sight.Cause) {
	for _, c := range causes {
		if window.Possible.Overlaps(c.Span) {
			c.Suspect = c.Suspect && window.Sure.Overlaps(c.Span)
			p.doubt(c)
		}
	}
}

// needsWholeUpgrades notes if an upgrade goes on outside the input, or there may be one of which nothing is known.
func (p *Pass) needsWholeUpgrades() {
	p.doubt(p.timeline.UnseenTurns()...)
	p.doubt(p.timeline.CutOff()...)
}

// needsWindows notes if nothing is judged, or if a window goes on outside the input.
func (p *Pass) needsWindows() {
	p.doubt(p.timeline.NothingJudged()...)
	p.needsWholeUpgrades()
}

// needsKind notes where objects of a kind may have changed unseen in judged time.
func (p *Pass) needsKind(kind recording.Kind) {
	p.needsWindows()
	p.doubtWithin(p.timeline.Judged, p.timeline.Sight.UnseenChanges(kind))
}

// finish returns the case. Its outcome is settled by result.Conclude.
func (p *Pass) finish() result.Case {
	quiet := len(p.result.Findings) == 0 && len(p.result.Causes) == 0
	if quiet && p.inapplicable != "" && p.result.Outcome != result.Skip {
		p.reportAll(p.exempt)
		p.Skip(p.inapplicable)
	}
	if p.result.Outcome == result.Skip {
		p.result.Causes, p.result.Suspect = nil, false
	}
	return p.result
}
