package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// The sight files turn lack of sight into inconclusive. Each question that a rule
// can ask is answered with what is sure, and notes a doubt about the rest. No rule
// looks at gaps, or at what kind of input it has.
//
// This one notes what the input lacks or missed. The questions about conditions,
// turns, new operators and a whole upgrade's times each have a file beside it.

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

func (p *Pass) lookAtVersions() {
	p.lookAtKind(recording.KindOperator)
	if p.timeline.Fidelity == recording.Changes {
		p.doubt(timeline.Doubt{Why: "a log of changes shows only the versions that changed"})
	}
}

func (p *Pass) lookAtReboots() {
	p.lookAtKind(recording.KindNode)
	if p.timeline.Fidelity == recording.Changes {
		p.doubt(timeline.Doubt{Why: "a log of changes does not show reboots"})
	}
}

// lookAt notes where the condition is not known throughout the spans.
func (p *Pass) lookAt(track *timeline.Track, spans []timeline.Span) {
	for _, doubt := range track.DoubtsTouching(spans...) {
		p.doubt(doubt)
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
