package rules

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/uptime"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var disruption = Rule{
	Name:     "disruption",
	Sentence: "what is probed should stay up throughout an upgrade",
	Level:    Informing,
	Description: "One case for the whole run. A probe's outages that touch an upgrade window add up to more " +
		"than its maxDisruption, which is 0 unless the policy sets it.",
	Remedy: "If a drain or a reboot overlaps it, give the application a second replica on another node, " +
		"a readiness probe and a disruption budget.",
	wholeRun: true,
	Check:    checkDisruption,
}

func checkDisruption(p *Pass) {
	probes := p.probes()
	if len(probes)+len(p.policy.Probes) == 0 {
		p.Skip("nothing was probed")
		return
	}
	for i := range probes {
		p.reportDisruptions(&probes[i])
		p.doubtWithin(p.timeline.Judged, uptime.Doubts(&probes[i]))
	}
	for _, wanted := range p.policy.Probes {
		if p.timeline.Sight.Probes[wanted.Name] == nil {
			p.doubt(sight.Because(result.CauseNotWatched, "the input lacks the policy's probe "+wanted.Name))
		}
	}
	p.needsWindows()
}

func (p *Pass) reportDisruptions(probe *result.Probe) {
	var sure, possible time.Duration
	var judged []result.Disruption
	for _, o := range probe.Outages {
		meets := sight.Surely(sight.Span(o.Stretch)).Meets(p.timeline.Judged)
		length := max(o.To.Sub(o.From), 1) // One failed request counts, even if it was the last.
		if meets != sight.No {
			possible += length
		}
		if meets == sight.Yes {
			sure, judged = sure+length, append(judged, o)
		}
	}
	allowed := p.policy.Probe(probe.Name).MaxDisruption
	if sure <= allowed {
		if possible > allowed {
			p.doubt(sight.Because(result.CauseCloseCall, uptime.Subject(probe)+" was down, perhaps during the upgrade"))
		}
		return
	}
	for _, o := range judged {
		f := result.Finding{From: o.From, To: o.To, Open: o.Open}
		f.Message, f.Context = uptime.Headline(probe, &o), uptime.Context(probe, &o)
		if allowed > 0 {
			f.Message += ", of " + text.Duration(sure) + " in all, over the limit of " + text.Duration(allowed)
		}
		if during := sight.Span(o.Stretch); len(p.result.Findings) < findingsWithEvidence {
			f.Evidence = slices.Concat(best(p.drainingNodes(during)), best(p.absentNodes(during, nil)))
		}
		p.Report(f)
	}
}
