package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// This file turns lack of sight into inconclusive. Each question that a rule can
// ask is answered with what is sure, and notes a doubt about the rest. No rule
// looks at gaps, or at what kind of input it has.

// need is something that a rule cannot be applied without.
type need int

const (
	needsChanges need = 1 << iota
	needsWholeStatus
	needsPods
	needsJudgedTime
)

// lacking says which of the needs the input cannot meet, or "".
func lacking(t *timeline.Timeline, needs need) string {
	pods := t.Sources[recording.KindPod]
	switch {
	case needs&needsChanges != 0 && t.Fidelity == recording.Snapshot:
		return "a snapshot shows no changes"
	case needs&needsWholeStatus != 0 && t.Fidelity == recording.Changes:
		return "a log of changes does not show an operator's whole status"
	case needs&needsPods != 0 && !pods.Present:
		return "pods were not watched: " + cmp.Or(pods.Why, "the input has none")
	case needs&needsJudgedTime != 0:
		return t.NothingJudged()
	}
	return ""
}

// lookAtRun notes all that the run as a whole missed.
func (p *Pass) lookAtRun() {
	t := p.timeline
	why := t.NothingJudged()
	if why == "" {
		why = strings.Join(t.Missed(), "; ")
	} else if t.Version != nil && t.Version.ReleaseAccepted.Status == recording.False {
		why += "; ReleaseAccepted=False: " + text.Line(t.Version.ReleaseAccepted.Message, 500)
	}
	p.doubt(timeline.Doubt{Why: why})
}

// lookAtWindows notes where it is not known what is judged.
func (p *Pass) lookAtWindows() {
	p.doubt(timeline.Doubt{Why: p.timeline.NothingJudged()})
	p.doubt(timeline.Doubt{Why: p.timeline.UnseenOf(recording.KindClusterVersion)})
}

// lookAtKind notes where objects of a kind may have changed unseen in judged time.
func (p *Pass) lookAtKind(kind recording.Kind) {
	p.doubt(timeline.Doubt{Why: p.timeline.NothingJudged()})
	p.doubt(timeline.Doubt{Why: p.timeline.UnseenOf(kind)})
}

func (p *Pass) lookAtReboots() {
	p.lookAtKind(recording.KindNode)
	if p.timeline.Fidelity == recording.Changes {
		p.doubt(timeline.Doubt{Why: "a log of changes does not show reboots"})
	}
}

// seenTurns returns the turns that have a length, and notes where that is not known.
func (p *Pass) seenTurns() []*timeline.Turn {
	p.lookAtKind(recording.KindOperator)
	var turns []*timeline.Turn
	for _, turn := range p.operator.Turns {
		if whyNoLength(turn) != "" {
			continue
		}
		turns = append(turns, turn)
		p.doubt(timeline.Doubt{Why: turn.Unknown})
		if turn.Blurred {
			p.doubt(timeline.Doubt{Why: "history was lost during its turn, which took " + reading(turn)})
		}
	}
	return turns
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

// lookAt notes where the condition is not known throughout the spans.
func (p *Pass) lookAt(track *timeline.Track, spans []timeline.Span) {
	for _, doubt := range track.DoubtsTouching(spans...) {
		p.doubt(doubt)
	}
}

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
				unplaced.Why = fmt.Sprintf("it had %s=%s at %s, when %s", track.Type, run.Segments[0].Status, text.Clock(run.From), unplaced.Why)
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

// accountable leaves out what an operator says before it is first Available, if it
// was created in judged time. One that was recreated has no such grace.
func (p *Pass) accountable(track *timeline.Track) []timeline.Run {
	births := slices.DeleteFunc(p.births(), func(b timeline.Birth) bool { return b.Newness == timeline.Recreated })
	if len(births) == 0 {
		return track.Runs
	}
	var runs []timeline.Run
	for _, run := range track.Runs {
		i := slices.IndexFunc(births, func(b timeline.Birth) bool { return b.Contains(run.From) })
		if i < 0 || (births[i].Available && run.From.Equal(births[i].To)) {
			runs = append(runs, run)
			continue
		}
		birth := births[i]
		if birth.Newness == timeline.PerhapsNew {
			p.doubt(timeline.Doubt{Why: "it was created before it was watched, and may or may not have been new"})
		}
		if birth.Available && run.To.After(birth.To) {
			runs = append(runs, startingAt(run, birth.To))
		}
	}
	return runs
}

func startingAt(run timeline.Run, start time.Time) timeline.Run {
	first := 0
	for first+1 < len(run.Segments) && !run.Segments[first+1].From.After(start) {
		first++
	}
	run.From, run.Segments = start, slices.Clone(run.Segments[first:])
	run.Segments[0].From = start
	return run
}

// births are the operator's creations in time that may be judged, or so shortly
// before that it could still be starting.
func (p *Pass) births() []timeline.Birth {
	var births []timeline.Birth
	for _, birth := range p.operator.Births {
		starting := timeline.Span{From: birth.From, To: birth.From.Add(min(birth.Duration(), timeline.StartGrace))}
		perhaps := slices.ContainsFunc(p.timeline.PerhapsJudged, func(d timeline.Doubt) bool { return d.Overlaps(starting) })
		if perhaps || slices.ContainsFunc(p.timeline.Judged, starting.Overlaps) {
			births = append(births, birth)
		}
	}
	return births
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

// namingLag is how late the cluster-version operator can be to name an operator.
const namingLag = 5 * time.Minute

// tookOver reports whether the turn was longer than limit under every reading.
func (p *Pass) tookOver(turn *timeline.Turn, limit time.Duration) bool {
	if turn.Shortest > limit {
		return true
	}
	doubt := timeline.Doubt{Why: turn.Unknown}
	if doubt.Why == "" && turn.State == timeline.Running {
		doubt.Why = fmt.Sprintf("not done when the input ended, after %s; the limit is %s", reading(turn), text.Duration(limit))
	} else if doubt.Why == "" && turn.Longest > limit {
		doubt.Why = fmt.Sprintf("it took %s, which may or may not be over the limit of %s", reading(turn), text.Duration(limit))
	}
	doubt.Suspect = doubt.Why != "" && !turn.Blurred && turn.Longest > limit && turn.Shortest > max(limit-namingLag, 0)
	p.doubt(doubt)
	return false
}

// wasCutShort reports whether the turn was ended from outside before it is known
// to have been over the limit, with nothing unseen that could say more.
func wasCutShort(turn *timeline.Turn, limit time.Duration) bool {
	return turn.State == timeline.CutShort && turn.Shortest <= limit && (!turn.Blurred || turn.Longest <= limit)
}

// silentOver reports whether the turn was longer than limit, with no Progressing
// in the operator's own rollout, under every reading.
func (p *Pass) silentOver(turn *timeline.Turn, limit time.Duration) bool {
	track := &p.operator.Progressing
	progressedIn := func(rollout timeline.Span) bool {
		return slices.ContainsFunc(track.Runs, func(run timeline.Run) bool { return run.Touches(rollout) })
	}
	if progressedIn(turn.SureRollout) || turn.Longest <= limit {
		return false
	}
	if turn.State == timeline.Unshown {
		if !progressedIn(turn.Rollout) {
			p.doubt(timeline.Doubt{Why: turn.Unknown})
		}
		return false
	}
	if slices.ContainsFunc(track.Doubts, func(d timeline.Doubt) bool { return d.Touches(turn.Rollout) }) {
		p.lookAtFlips(track, timeline.Bounds{Widest: []timeline.Span{turn.Rollout}})
		return false
	}
	if progressedIn(turn.Rollout) || turn.Shortest <= limit {
		if turn.Blurred {
			p.doubt(timeline.Doubt{Why: "history was lost during its turn, which took " + reading(turn)})
		}
		return false
	}
	if turn.Earliest.Before(p.timeline.From) {
		p.doubt(timeline.Doubt{Why: "its turn may have begun before the input does"})
		return false
	}
	return true
}

// lookAtRollout notes where lost history may hide that the operator was still
// Progressing at its limit.
func (p *Pass) lookAtRollout(turn *timeline.Turn, limit time.Duration) {
	if turn.Rollout.To.Sub(turn.Earliest) <= limit {
		return
	}
	p.lookAtFlips(&p.operator.Progressing, timeline.Bounds{Widest: []timeline.Span{turn.Rollout}})
	if turn.Blurred {
		p.doubt(timeline.Doubt{Why: "history was lost during its turn, which took " + reading(turn)})
	}
}

// finalState returns the operator's state at the end, or nil if that is not known
// or not final.
func (p *Pass) finalState() *recording.Operator {
	why := p.timeline.UnseenAtEnd()
	state, u := p.operator.Last, p.timeline.LastUpgrade()
	unfinished := p.operator.Starting() || p.operator.OwnVersion() == ""
	if why == "" && state != nil && unfinished && len(p.births()) > 0 && u != nil && u.Completed.IsZero() {
		why = "it is new, and the input ends before its upgrade does"
	}
	if why != "" {
		p.doubt(timeline.Doubt{Why: why})
		return nil
	}
	return state
}

// unseenPods returns the stretches in which neither pods nor the operator's
// Degraded can be held against it. One longer than matters is a doubt.
func (p *Pass) unseenPods(matters time.Duration) []timeline.Span {
	doubts, unseen := p.timeline.PodDoubts()
	for _, doubt := range doubts {
		if doubt.Duration() > matters && slices.ContainsFunc(p.timeline.Judged, doubt.Touches) {
			p.doubt(doubt)
		}
	}
	for _, namespace := range p.operator.Namespaces {
		if why := p.timeline.UnwatchedNamespaces[namespace]; why != "" {
			p.skipIfQuiet("pods were not watched in " + namespace + ": " + why)
			break
		}
	}
	for _, doubt := range p.operator.Degraded.Doubts {
		unseen = append(unseen, doubt.Span)
	}
	return unseen
}

// neverReported reports whether the operator was seen throughout without the condition.
func (p *Pass) neverReported(track *timeline.Track) bool {
	return !track.Reported && p.timeline.Fidelity == recording.Full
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
