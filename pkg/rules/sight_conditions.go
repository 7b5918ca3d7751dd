package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// These are sight.go's questions about the runs of one condition.

// judgedRuns returns the runs of a condition that touch what is judged, less the
// parts in which the operator was new and not yet Available.
func (p *Pass) judgedRuns(track *timeline.Track) []timeline.Run {
	t := p.timeline
	p.doubt(timeline.Doubt{Why: t.NothingJudged()})
	p.lookAt(track, t.Judged)
	for _, unplaced := range t.PerhapsJudged {
		for _, doubt := range track.DoubtsTouching(unplaced.Span) {
			doubt.Suspect = false
			p.doubt(doubt)
		}
	}
	runs := make([]timeline.Run, 0, len(track.Runs))
	for _, run := range p.accountable(track) {
		if slices.ContainsFunc(t.Judged, run.Touches) {
			runs = append(runs, run)
			p.lookAtReasons(track, &run)
			continue
		}
		for _, unplaced := range t.PerhapsJudged {
			if run.Touches(unplaced.Span) {
				unplaced.Why = fmt.Sprintf("it had %s=%s at %s, when %s",
					track.Type, run.Segments[0].Status, text.Clock(run.From), unplaced.Why)
				p.doubt(unplaced)
			}
		}
	}
	return runs
}

// lookAtReasons notes that a run which reaches into lost history may have had
// reasons that nobody saw. It can fail its case, but an exception can't clear it.
func (p *Pass) lookAtReasons(track *timeline.Track, run *timeline.Run) {
	if run.Inferred {
		p.lookAt(track, []timeline.Span{{From: run.From, To: run.To}})
	}
}

// lastedOver reports whether a run is known to have been longer than limit.
func (p *Pass) lastedOver(track *timeline.Track, run *timeline.Run, limit time.Duration) bool {
	if run.Shortest() > limit {
		return true
	}
	if run.Duration() > limit {
		p.doubt(timeline.Doubt{Why: fmt.Sprintf("it had %s=%s for up to %s, partly unseen, and is allowed %s",
			track.Type, run.Segments[0].Status, text.Duration(run.Duration()), text.Duration(limit))})
	}
	if run.Open {
		p.doubt(timeline.Doubt{Why: fmt.Sprintf("it had %s=%s for %s when the input ended, and is allowed %s",
			track.Type, run.Segments[0].Status, text.Duration(run.Duration()), text.Duration(limit))})
	}
	return false
}

// beganUnjudged reports whether a run began before the first judged stretch that
// it touches, or at a time that is not known.
func (p *Pass) beganUnjudged(run *timeline.Run) bool {
	i := slices.IndexFunc(p.timeline.Judged, run.Touches)
	if i < 0 {
		return false
	}
	from := p.timeline.Judged[i].From
	if run.Initial && p.timeline.Fidelity != recording.Snapshot {
		return run.Segments[0].Since.IsZero() || !run.From.After(from)
	}
	return run.From.Before(from)
}

// neverReported reports whether the operator was seen throughout without the condition.
func (p *Pass) neverReported(track *timeline.Track) bool {
	return !track.Reported && p.timeline.Fidelity == recording.Full
}

// flips returns the runs of Progressing that began within the windows and outside
// the operator's own rollout.
func (p *Pass) flips(windows timeline.Bounds) []timeline.Run {
	track, own := &p.operator.Progressing, p.operator.Rollouts()
	widest, sure := timeline.NewIndex(windows.Widest), timeline.NewIndex(windows.Sure)
	atEnd := widest.Overlaps(timeline.Span{From: p.timeline.To, To: p.timeline.To})
	var flips []timeline.Run
	for _, run := range track.Runs {
		when := p.timeline.Around(run.From)
		if run.Initial || !widest.Overlaps(when) || len(when.Minus(own.Sure)) == 0 {
			continue
		}
		if len(sure.Outside(when)) > 0 || slices.ContainsFunc(own.Widest, when.Overlaps) {
			p.doubt(timeline.Doubt{Why: "it went Progressing at " + text.Clock(run.From) +
				", and too little was seen to tell what the cluster was doing then"})
			continue
		}
		// While its cause lasts, a flip has had no chance to clear.
		run.Open = run.Open && !atEnd
		flips = append(flips, run)
		p.lookAtReasons(track, &run)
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
