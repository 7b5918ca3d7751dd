// Package uptime turns what probes recorded into outages, and sets those against
// what the operators said of themselves.
//
// It promises that an outage lies between a probe's first success and the end of what was
// seen of it. All other time is unseen.
package uptime

import (
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Of returns the probes of a run by name. operatorOf names the operator that answers for one, or is "".
func Of(t *timeline.Timeline, operatorOf func(probe string) string) []result.Probe {
	var probes []result.Probe
	for _, name := range slices.Sorted(maps.Keys(t.Sight.Probes)) {
		p := fold(t.Sight.Probes[name], t.Span)
		p.Name, p.Operator = name, operatorOf(name)
		if o := t.Operator(p.Operator); o != nil {
			addClaims(p.Outages, o)
		}
		probes = append(probes, p)
	}
	markCommonOutages(probes)
	return probes
}

func fold(h sight.History[recording.Probe], run sight.Span) result.Probe {
	var p result.Probe
	var seen, down []sight.Span
	succeeded := false
	for i, r := range h {
		held, endSeen := sight.Span{From: r.At, To: run.To}, false
		if i+1 < len(h) {
			held.To, endSeen = sight.Later(r.At, h[i+1].At), h[i+1].State.State == recording.ProbeUp
		}
		if r.State.Target != "" {
			p.Target = r.State.Target
		}
		switch failed := r.State.State == recording.ProbeDown; {
		case r.State.State == recording.ProbeUp:
			succeeded, p.NeverUp, seen = true, "", append(seen, held)
		case failed && succeeded:
			seen, down = append(seen, held), append(down, held)
			p.Outages = append(p.Outages, result.Disruption{Stretch: result.Stretch(held), Why: r.State.Why, Open: !endSeen})
		case failed:
			p.NeverUp = r.State.Why
		}
	}
	p.DisruptionSeconds, p.LongestSeconds = seconds(sight.Spans(down).Total()), seconds(sight.Spans(down).Longest())
	for _, s := range (sight.Spans{run}).Minus(sight.Union(seen...)) {
		// Asking begins a little after watching does, and ends a little before.
		atEdge := s.From.Equal(run.From) || s.To.Equal(run.To)
		if !atEdge || !succeeded || s.Duration() > sight.ListDelay {
			p.Unseen = append(p.Unseen, result.Stretch{From: s.From.Round(time.Microsecond), To: s.To.Round(time.Microsecond)})
		}
	}
	return p
}

func seconds(d time.Duration) float64 {
	return float64(d.Round(time.Millisecond).Milliseconds()) / 1000
}

func addClaims(outages []result.Disruption, o *timeline.Operator) {
	unavailable := o.Available.When()
	for i := range outages {
		switch sight.Surely(sight.Span(outages[i].Stretch)).Meets(unavailable) {
		case sight.Yes:
			outages[i].Claim = result.ClaimUnavailable
		case sight.No:
			if o.History.At(outages[i].From) != nil {
				outages[i].Claim = result.ClaimAvailable
			}
		case sight.Maybe:
		}
	}
}

// markCommonOutages finds the outages with which one of every other working probe began.
func markCommonOutages(probes []result.Probe) {
	working := slices.DeleteFunc(slices.Clone(probes), func(p result.Probe) bool { return p.NeverUp != "" })
	if len(working) < 2 {
		return
	}
	for _, p := range working {
		for i := range p.Outages {
			spared := func(other result.Probe) bool { return !failsAbout(other.Outages, p.Outages[i].From) }
			p.Outages[i].EveryProbe = !slices.ContainsFunc(working, spared)
		}
	}
}

func failsAbout(outages []result.Disruption, at time.Time) bool {
	i, _ := slices.BinarySearchFunc(outages, at.Add(-sight.RaceWindow), func(o result.Disruption, t time.Time) int {
		return o.From.Compare(t)
	})
	return i < len(outages) && !outages[i].From.After(at.Add(sight.RaceWindow))
}
