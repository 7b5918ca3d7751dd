package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// These are sight.go's questions about an operator that was created during the run.

// births are the operator's creations in time that may be judged, or so shortly
// before that it could still be starting.
func (p *Pass) births() []timeline.Birth {
	var births []timeline.Birth
	for _, birth := range p.operator.Births {
		starting := timeline.Span{From: birth.From, To: birth.From.Add(min(birth.Duration(), timeline.StartGrace))}
		perhaps := slices.ContainsFunc(p.timeline.PerhapsJudged, func(d timeline.Doubt) bool {
			return d.Overlaps(starting)
		})
		if perhaps || slices.ContainsFunc(p.timeline.Judged, starting.Overlaps) {
			births = append(births, birth)
		}
	}
	return births
}

// accountable leaves out what an operator says before it is first Available, if it
// was created in judged time. One that was recreated has no such grace.
func (p *Pass) accountable(track *timeline.Track) []timeline.Interval {
	births := slices.DeleteFunc(p.births(), func(b timeline.Birth) bool { return b.Newness == timeline.Recreated })
	if len(births) == 0 {
		return track.Intervals
	}
	var intervals []timeline.Interval
	for _, interval := range track.Intervals {
		i := slices.IndexFunc(births, func(b timeline.Birth) bool { return b.Contains(interval.From) })
		if i < 0 || (births[i].Available && interval.From.Equal(births[i].To)) {
			intervals = append(intervals, interval)
			continue
		}
		birth := births[i]
		if birth.Newness == timeline.PerhapsNew {
			p.doubt(timeline.Doubt{Why: "it was created before it was watched, and may or may not have been new"})
		}
		if birth.Available && interval.To.After(birth.To) {
			intervals = append(intervals, startingAt(interval, birth.To))
		}
	}
	return intervals
}

func startingAt(interval timeline.Interval, start time.Time) timeline.Interval {
	first := 0
	for first+1 < len(interval.Segments) && !interval.Segments[first+1].From.After(start) {
		first++
	}
	interval.From, interval.Segments = start, slices.Clone(interval.Segments[first:])
	interval.Segments[0].From = start
	return interval
}

// stillborn returns the birth of an operator that has had its time to become
// Available and has not. If the input ends sooner, that is a doubt.
func (p *Pass) stillborn() (birth timeline.Birth, overdue bool) {
	births := p.births()
	if !p.operator.Starting() || len(births) == 0 {
		return birth, false
	}
	birth = births[len(births)-1]
	if birth.Available || birth.Deleted {
		return birth, false
	}
	allowed := p.timeline.StartAllowance(p.policy.Limit(p.operator.Name))
	if birth.Duration() > allowed && slices.ContainsFunc(p.timeline.Judged, birth.Overlaps) {
		return birth, true
	}
	p.doubt(timeline.Doubt{Why: fmt.Sprintf("it was still starting when it was last seen, %s after it was created",
		text.Duration(birth.Duration()))})
	return birth, false
}
