package timeline

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// This file is the model of sight. However a kind came to be unseen (a gap, a
// second list, a torn or short file, a late start, no watch at all), it ends up
// as a Doubt over a stretch of time. What the objects prove then narrows it.

// listDelay is how long a first list may take to arrive. An object that is
// listed within it, and has no timestamp to say more, was seen from the start.
const listDelay = 15 * time.Second

// Doubt is a stretch in which something is not known.
type Doubt struct {
	Span
	Why string
	// Suspect is set if there is a sign that something did happen in it.
	Suspect bool

	// noReboots is set on a doubt about an upgrade's window if, whatever the answer,
	// no node was being rebooted.
	noReboots bool
}

// Touches reports whether the doubt covers a part of s. One that ends just as s
// begins does not.
func (d Doubt) Touches(s Span) bool { return !d.From.After(s.To) && d.To.After(s.From) }

// Bounds is a set of stretches whose edges are not all known. Sure is the part
// that is in it under every reading, and Widest the part that is under some.
type Bounds struct{ Widest, Sure []Span }

// Minus returns what is left of b outside of other.
func (b Bounds) Minus(other Bounds) Bounds {
	return Bounds{Widest: Without(b.Widest, other.Sure), Sure: Without(b.Sure, other.Widest)}
}

func spansOf(doubts []Doubt) []Span {
	spans := make([]Span, len(doubts))
	for i, doubt := range doubts {
		spans[i] = doubt.Span
	}
	return spans
}

// sight is how one kind was watched.
type sight struct {
	// listed is when its first list came, or zero if the input has none of the kind.
	listed time.Time
	// lost is the start of a gap that was never closed, or zero.
	lost time.Time
	// blind are the stretches in which anything may have happened to any object.
	blind []Doubt
	// blurred are those, and the stretches of which only the outcome was seen.
	blurred      []Span
	blurredIndex Index
}

func (t *Timeline) newSight(kind recording.Kind, listed time.Time) *sight {
	s := &sight{listed: listed}
	if listed.Sub(t.From) > listDelay {
		s.blurred = append(s.blurred, Span{t.From, listed})
	}
	for _, gap := range t.Gaps {
		if gap.Kind != kind {
			continue
		}
		if gap.Blind() {
			s.blind = append(s.blind, Doubt{Span: gap.Span, Why: gap.words()})
		}
		if gap.Blind() || gap.Closure == recording.PartlyInferred {
			s.blurred = append(s.blurred, gap.Span)
		}
	}
	if gap := t.OpenGap(kind); gap != nil {
		s.lost = gap.From
	}
	s.blurredIndex = NewIndex(s.blurred)
	return s
}

// seenUntil returns limit, or the start of the blind stretch that limit lies in.
func (s *sight) seenUntil(limit time.Time) time.Time {
	seen := limit
	for _, blind := range s.blind {
		if blind.Contains(limit) {
			seen = earlier(seen, blind.From)
		}
	}
	return seen
}

// lostHistory reports whether an operator or the ClusterVersion may have changed unseen in s.
func (t *Timeline) lostHistory(s Span) bool {
	return t.sight[recording.KindOperator].blurredIndex.Overlaps(s) ||
		t.sight[recording.KindClusterVersion].blurredIndex.Overlaps(s)
}

// Around returns the stretch in which something dated at may have happened.
// Across lost history, things are dated by timestamps with whole seconds. A gap
// that is still open has dated nothing.
func (t *Timeline) Around(at time.Time) Span {
	for _, s := range t.sight {
		stillLost := !s.lost.IsZero() && !at.Before(s.lost)
		if !stillLost && s.blurredIndex.Overlaps(Span{at, at}) {
			return Span{at.Add(-time.Second), at.Add(time.Second)}
		}
	}
	return Span{at, at}
}

// NothingJudged says why no part of the input is in scope, or "".
func (t *Timeline) NothingJudged() string {
	switch {
	case len(t.Judged) > 0:
		return ""
	case t.Version != nil && len(t.Version.History) > 1 && replaced(t.Version.History) == nil:
		return "the installation never completed, so the update on top of it is not judged"
	case t.Installed.IsZero():
		return "the cluster had not finished installing"
	case t.Fidelity == recording.Snapshot:
		return "no upgrade is under way in this snapshot (--scope all judges it anyway)"
	}
	return "no upgrade was seen (--scope all judges a run without one)"
}

// Missed lists what the run as a whole did not see of the time that it judges.
func (t *Timeline) Missed() []string {
	if t.Fidelity == recording.Snapshot {
		return []string{"a snapshot shows one moment"}
	}
	var missed []string
	for _, note := range t.missing {
		missed = append(missed, strings.TrimSuffix(note, "."))
	}
	if len(t.Operators) == 0 {
		missed = append(missed, "no ClusterOperator was seen")
	}
	if len(t.versions) == 0 && slices.ContainsFunc(t.Operators, (*Operator).changedRelease) {
		missed = append(missed, "operators changed release, and the ClusterVersion was not watched")
	}
	if t.Duration() == 0 {
		missed = append(missed, "no time passes in the input")
	}
	for _, u := range t.Upgrades {
		missed = append(missed, u.missed()...)
	}
	for _, gap := range t.Gaps {
		decides := t.sight[gap.Kind] != nil && gap.Kind != recording.KindPod
		if decides && gap.Blind() && t.mayMatter(&gap) {
			missed = append(missed, gap.words())
		}
	}
	return missed
}

// mayMatter reports whether a blind gap may hide something that is judged. Without
// the ClusterVersion, a whole upgrade can go unseen.
func (t *Timeline) mayMatter(gap *Gap) bool {
	if gap.Kind == recording.KindClusterVersion && t.showsUnknownRelease(gap.From) {
		return true
	}
	inWindow := func(u *Upgrade) bool { return slices.ContainsFunc(u.Windows, gap.Overlaps) }
	return slices.ContainsFunc(t.Judged, gap.Overlaps) || slices.ContainsFunc(t.Upgrades, inWindow) ||
		(gap.Kind == recording.KindOperator && slices.ContainsFunc(spansOf(t.notPlaced), gap.Overlaps))
}

func (u *Upgrade) missed() []string {
	var missed []string
	if u.Late {
		missed = append(missed,
			fmt.Sprintf("the input starts after the upgrade to %s began at %s", u.ToVersion, text.Clock(u.Opened)))
	}
	if u.Superseded || !u.Finished.IsZero() {
		return missed
	}
	if u.Completed.IsZero() {
		return append(missed, fmt.Sprintf("the input ends before the upgrade to %s completed", u.ToVersion))
	}
	return append(missed, fmt.Sprintf("the input ends before every pool was updated to %s", u.ToVersion))
}

// UnseenOf says why objects of a kind may have changed unseen in judged time, or "".
func (t *Timeline) UnseenOf(kind recording.Kind) string {
	s := t.sight[kind]
	if t.Fidelity == recording.Snapshot {
		return "a snapshot shows one moment, not what came before it"
	}
	if s.listed.IsZero() {
		return fmt.Sprintf("%ss were not watched", kind)
	}
	if len(t.Judged) > 0 && t.Judged[0].From.Before(t.From) {
		return "the input starts after the upgrade began"
	}
	for _, span := range s.blurred {
		if slices.ContainsFunc(t.Judged, span.Overlaps) {
			return fmt.Sprintf("%ss were not seen from %s to %s", kind, text.Clock(span.From), text.Clock(span.To))
		}
	}
	return ""
}

// UnseenAtEnd says why the operators' final state is not known, or "".
func (t *Timeline) UnseenAtEnd() string {
	if gap := t.OpenGap(recording.KindOperator); gap != nil {
		return "operators were not seen at the end (" + gap.Cause + ")"
	}
	return ""
}

// PodDoubts returns the stretches in which pods were not watched. Their history is
// never read back, so a gap that was closed is one too.
func (t *Timeline) PodDoubts() (all []Doubt, blind []Span) {
	for _, gap := range t.Gaps {
		if gap.Kind == recording.KindPod {
			all = append(all, Doubt{Span: gap.Span, Why: gap.words()})
		}
	}
	return all, spansOf(t.sight[recording.KindPod].blind)
}
