package page

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/uptime"
)

// probeLanes draw each probe's outages, and the time in which it was not seen.
func (b *builder) probeLanes(axis timeline.Span) []lane {
	var lanes []lane
	for _, p := range b.Probes[:min(len(b.Probes), b.limits.lanes)] {
		var outages, unseen []stretch
		for _, o := range p.Outages {
			var lines []string
			if context := uptime.Context(&p, &o); context != "" {
				lines = append(lines, context)
			}
			when := timeline.Span(o.Stretch)
			outages = append(outages, plain(when, "", uptime.Headline(&p, &o)+" "+b.when(when), lines...))
		}
		for _, cause := range uptime.Doubts(&p) {
			unseen = append(unseen, plain(cause.Intersect(axis), "", cause.Words))
		}
		marks := append(b.marks(kindGap, unseen, axis), b.marks(kindUnavailable, outages, axis)...)
		l := clusterLane("Probe "+text.Line(p.Name, maxName), marks)
		l.ID, l.Aside = "probe:"+describe.AddressPart(p.Name), uptime.Total(&p)
		lanes = append(lanes, l)
	}
	return lanes
}
