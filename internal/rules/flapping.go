package rules

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var degradedFlapping = Rule{
	Name:     "degraded-flapping",
	Sentence: "should not flap Degraded",
	Default:  Informing,
	Describe: func(p *Policy) string {
		return fmt.Sprintf("Degraded goes True %d times within %s, in an upgrade window. One series of flaps is one finding.",
			p.DegradedFlapping.Count, text.Duration(p.DegradedFlapping.Within))
	},
	Remedy: "Degraded is for lasting faults. Wait for a fault to persist before reporting it, and for a recovery to hold " +
		"before clearing it. Check too that two controllers are not writing the condition in turn.",
	HasReasons: true,
	check:      checkDegradedFlapping,
}

func checkDegradedFlapping(s subject, o *timeline.Operator) result.Case {
	if s.Fidelity == recording.Snapshot {
		return skip(snapshotShowsNoChange)
	}
	if why := s.nothingJudged(); why != "" {
		return skip(why)
	}
	onsets := slices.DeleteFunc(s.accountable(o, &o.Degraded), func(run timeline.Run) bool {
		return run.Initial || !timeline.AnyContains(s.Judged, run.From)
	})
	c := result.Case{Unseen: doubtIn(&o.Degraded, s.Judged)}
	count, within := s.policy.DegradedFlapping.Count, s.policy.DegradedFlapping.Within
	// The series so far is onsets[first:end]. Bursts that share an onset are one series.
	first, end := 0, 0
	finish := func() {
		if end > first {
			c.Findings = append(c.Findings, s.flaps(onsets[first:end]))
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
	return c
}

func (s subject) flaps(series []timeline.Run) result.Finding {
	first, last := &series[0], &series[len(series)-1]
	f := s.finding(timeline.Span{From: first.From, To: last.To}, "")
	f.Condition = "Degraded=True"
	f.Context = fmt.Sprintf("it went Degraded %d times in %s", len(series), text.Duration(last.From.Sub(first.From)))
	var segments []timeline.Segment
	for _, run := range series {
		segments = append(segments, run.Segments...)
	}
	addSegments(&f, segments)
	return f
}
