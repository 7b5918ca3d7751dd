package uptime

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Subject reads like "probe shop".
func Subject(p *result.Probe) string { return "probe " + text.Line(p.Name, 100) }

// Headline says that a probe was down, and why.
func Headline(p *result.Probe, o *result.Disruption) string {
	return Subject(p) + " was down (" + text.Line(o.Why, 200) + ")"
}

// Context says what the probe's operator claimed during an outage, and whether the observer may be at fault.
func Context(p *result.Probe, o *result.Disruption) string {
	var parts []string
	switch {
	case o.Claim == result.ClaimAvailable:
		parts = append(parts, p.Operator+" claimed to be Available throughout")
	case o.Claim == result.ClaimUnavailable:
		parts = append(parts, p.Operator+" reported that it was not Available")
	case p.Operator != "":
		parts = append(parts, "what "+p.Operator+" claimed meanwhile was not seen")
	}
	if o.EveryProbe {
		parts = append(parts, "every probe failed at once, so the fault may be the observer's")
	}
	return strings.Join(parts, "; ")
}

// Witness says for each of an operator's probes whether it failed during a span.
func Witness(probes []result.Probe, operator string, during sight.Span) []string {
	var said []string
	for i := range probes {
		p := &probes[i]
		if p.Operator != operator {
			continue
		}
		var down sight.Spans
		for _, o := range p.Outages {
			// A probe sees a change up to a second late.
			if late := (sight.Span{From: o.From.Add(-sight.RaceWindow / 2), To: o.To}); late.Overlaps(during) {
				down = append(down, sight.Span(o.Stretch))
			}
		}
		switch {
		case len(down) > 0:
			said = append(said, fmt.Sprintf("its %s failed too, for %s", Subject(p), text.Duration(down.Total())))
		case slices.ContainsFunc(p.Unseen, func(s result.Stretch) bool { return sight.Span(s).Overlaps(during) }):
			said = append(said, "its "+Subject(p)+" was not seen then")
		case during.Duration() < sight.RaceWindow:
			said = append(said, "its "+Subject(p)+" did not fail, but can miss so short an outage")
		default:
			said = append(said, "its "+Subject(p)+" did not fail")
		}
	}
	return said
}

// Doubts says when, and why, an outage of the probe may have gone unseen.
func Doubts(p *result.Probe) []sight.Cause {
	if p.NeverUp != "" {
		return []sight.Cause{sight.Because(result.CauseNotWatched, NeverUp(p))}
	}
	var causes []sight.Cause
	for _, s := range p.Unseen {
		words := fmt.Sprintf("%s was not seen from %s to %s", Subject(p), text.Clock(s.From), text.Clock(s.To))
		causes = append(causes, sight.Because(result.CauseGap, words).During(sight.Span(s)))
	}
	return causes
}

// NeverUp is the warning of a probe that has not yet succeeded.
func NeverUp(p *result.Probe) string {
	return fmt.Sprintf("%s has never succeeded (%s: %s), so it measures nothing; check its URL and its caFile",
		Subject(p), text.Line(p.Target, 300), text.Line(p.NeverUp, 200))
}

// Total reads like "down for 12s".
func Total(p *result.Probe) string {
	switch {
	case p.NeverUp != "":
		return "never up"
	case len(p.Outages) == 0:
		return "no outage"
	}
	return "down for " + text.Duration(time.Duration(p.DisruptionSeconds*float64(time.Second)))
}
