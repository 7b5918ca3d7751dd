package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// These are sight.go's questions about the intervals of one condition.

// judgedIntervals returns the intervals of a condition that touch what is judged, less the
// parts in which the operator was new and not yet Available.
func (p *Pass) judgedIntervals(track *timeline.Track) []timeline.Interval {
	t := p.timeline
	p.doubt(timeline.Doubt{Why: t.NothingJudged()})
	p.lookAt(track, t.Judged)
	for _, unplaced := range t.PerhapsJudged {
		for _, doubt := range track.DoubtsTouching(unplaced.Span) {
			doubt.Suspect = false
			p.doubt(doubt)
		}
	}
	intervals := make([]timeline.Interval, 0, len(track.Intervals))
	for _, interval := range p.accountable(track) {
		if slices.ContainsFunc(t.Judged, interval.Touches) {
			intervals = append(intervals, interval)
			p.lookAtReasons(track, &interval)
			continue
		}
		for _, unplaced := range t.PerhapsJudged {
			if interval.Touches(unplaced.Span) {
				unplaced.Why = fmt.Sprintf("it had %s=%s at %s, when %s",
					track.Type, interval.Segments[0].Status, text.Clock(interval.From), unplaced.Why)
				p.doubt(unplaced)
			}
		}
	}
	return intervals
}

// lookAtReasons notes that an interval which reaches into lost history may have had
// reasons that nobody saw. It can fail its case, but an exception can't clear it.
func (p *Pass) lookAtReasons(track *timeline.Track, interval *timeline.Interval) {
	if interval.Inferred {
		p.lookAt(track, []timeline.Span{{From: interval.From, To: interval.To}})
	}
}

// lastedOver reports whether an interval is known to have been longer than limit.
func (p *Pass) lastedOver(track *timeline.Track, interval *timeline.Interval, limit time.Duration) bool {
	if interval.Shortest() > limit {
		return true
	}
	if interval.Duration() > limit {
		p.doubt(timeline.Doubt{Why: fmt.Sprintf("it had %s=%s for up to %s, partly unseen, and is allowed %s",
			track.Type, interval.Segments[0].Status, text.Duration(interval.Duration()), text.Duration(limit))})
	}
	if interval.Open {
		p.doubt(timeline.Doubt{Why: fmt.Sprintf("it had %s=%s for %s when the input ended, and is allowed %s",
			track.Type, interval.Segments[0].Status, text.Duration(interval.Duration()), text.Duration(limit))})
	}
	return false
}

// beganUnjudged reports whether an interval began before the first judged stretch that
// it touches, or at a time that is not known.
func (p *Pass) beganUnjudged(interval *timeline.Interval) bool {
	i := slices.IndexFunc(p.timeline.Judged, interval.Touches)
	if i < 0 {
		return false
	}
	from := p.timeline.Judged[i].From
	if interval.Initial && p.timeline.Fidelity != recording.Snapshot {
		return interval.Segments[0].Since.IsZero() || !interval.From.After(from)
	}
	return interval.From.Before(from)
}

// neverReported reports whether the operator was seen throughout without the condition.
func (p *Pass) neverReported(track *timeline.Track) bool {
	return !track.Reported && p.timeline.Fidelity == recording.Full
}

// flips returns the intervals of Progressing that began within the windows and outside
// the operator's own rollout.
func (p *Pass) flips(windows timeline.Bounds) []timeline.Interval {
	track, own := &p.operator.Progressing, p.operator.Rollouts()
	widest, sure := timeline.NewIndex(windows.Widest), timeline.NewIndex(windows.Sure)
	atEnd := widest.Overlaps(timeline.Span{From: p.timeline.To, To: p.timeline.To})
	var flips []timeline.Interval
	for _, interval := range track.Intervals {
		when := p.timeline.Around(interval.From)
		if interval.Initial || !widest.Overlaps(when) || len(when.Minus(own.Sure)) == 0 {
			continue
		}
		if len(sure.Outside(when)) > 0 || slices.ContainsFunc(own.Widest, when.Overlaps) {
			p.doubt(timeline.Doubt{Why: "it went Progressing at " + text.Clock(interval.From) +
				", and too little was seen to tell what the cluster was doing then"})
			continue
		}
		// While its cause lasts, a flip has had no chance to clear.
		interval.Open = interval.Open && !atEnd
		flips = append(flips, interval)
		p.lookAtReasons(track, &interval)
	}
	if len(track.Doubts) > 0 {
		p.lookAtFlips(track, windows.Minus(own))
	}
	return flips
}

// lookAtFlips takes an unseen change of Progressing for no sign against the
// operator: its own rollout changes it too.
func (p *Pass) lookAtFlips(track *timeline.Track, windows timeline.Bounds) {
	for _, doubt := range track.DoubtsTouching(windows.Widest...) {
		doubt.Suspect = false
		p.doubt(doubt)
	}
}
