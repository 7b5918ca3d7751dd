package rules

import (
	"fmt"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var degradedFlapping = Rule{
	Name:       "degraded-flapping",
	Sentence:   "should not flap Degraded",
	Level:      Informing,
	hasReasons: true,
	describe: func(p *Policy) string {
		return fmt.Sprintf("Degraded goes True %d times within %s, in an upgrade window. "+
			"One series of flaps is one finding.",
			p.DegradedFlapping.Count, text.Duration(p.DegradedFlapping.Within))
	},
	Remedy: "Degraded is for lasting faults. Wait for a fault to persist before reporting it, " +
		"and for a recovery to hold before clearing it. " +
		"Check too that two controllers are not writing the condition in turn.",
	needsChanges: true, needsJudgedTime: true,
	Check: checkDegradedFlapping,
}

func checkDegradedFlapping(p *Pass) {
	p.needsWindows()
	window := p.Judged().Minus(Set{p.timeline.StartingUp(p.operator)})
	onsets := p.Onsets(window, "Degraded", "True")
	count, within := p.policy.DegradedFlapping.Count, p.policy.DegradedFlapping.Within
	// The series so far is onsets[first:end]. Bursts that share an onset are one series.
	first, end := 0, 0
	finish := func() {
		if end > first {
			p.Report(flaps(onsets[first:end]))
		}
	}
	for i := 0; i+count <= len(onsets); i++ {
		if onsets[i+count-1].From.Sub(onsets[i].From) > within {
			continue
		}
		if i >= end {
			finish()
			first = i
		}
		end = i + count
	}
	finish()
}

func flaps(series []Interval) result.Finding {
	first, last := &series[0].interval, &series[len(series)-1].interval
	f := result.Finding{From: first.From, To: last.To, Condition: "Degraded=True"}
	f.Context = fmt.Sprintf("it went Degraded %d times in %s", len(series), text.Duration(last.From.Sub(first.From)))
	if last.Shortest() < last.Duration() {
		f.Elapsed = bracketed(last.From.Sub(first.From)+last.Shortest(), f.Duration())
	}
	var segments []timeline.Segment
	for _, onset := range series {
		segments = append(segments, onset.interval.Segments...)
	}
	addSegments(&f, segments)
	return f
}
