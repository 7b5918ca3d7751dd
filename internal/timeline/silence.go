package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// A saved stream does not say when its watch died: a quiet kind and a dead watch
// look alike. The silence after a kind's last event is taken at its word unless
//
//   - another kind proves that it did change, or
//   - its file ends there, before the others, while it was in the middle of something.

// completionLag is how long the cluster-version operator may take to say
// Completed once the last operator is done.
const completionLag = 10 * time.Minute

// silence says how to tell whether one kind's silence can be trusted.
type silence struct {
	kind recording.Kind
	// contradiction says what proves that the kind changed after a moment, or "".
	contradiction func(heard time.Time) string
	// busy reports whether its last state is not one that lasts.
	busy func() bool
}

// untrustedSilences returns a gap for each kind whose watch may have died unnoticed.
func (t *Timeline) untrustedSilences() []Gap {
	var gaps []Gap
	for _, s := range []silence{
		{recording.KindOperator, t.operatorsMoved, t.operatorsBusy},
		{recording.KindClusterVersion, t.versionMoved, t.versionBusy},
		{recording.KindPool, t.poolsMoved, func() bool { return len(t.PoolsWithWork(false)) > 0 }},
		{recording.KindNode, t.nodesMoved, t.nodesBusy},
	} {
		source := t.Sources[s.kind]
		if source.Heard.IsZero() || t.OpenGap(s.kind) != nil {
			continue
		}
		from, cause := source.Heard, s.contradiction(source.Heard)
		if cause != "" {
			cause = "their watch fell silent, though " + cause
		} else if !source.FileEnds.IsZero() && t.To.Sub(source.FileEnds) > listDelay && s.busy() {
			from, cause = source.FileEnds, "their file ends there, in the middle of a change"
		}
		if cause != "" {
			gaps = append(gaps, Gap{Span: Span{from, t.To}, Kind: s.kind, Cause: cause, Closure: recording.Open})
		}
	}
	return gaps
}

// owing returns the operators that have yet to reach the target, and that no
// operator of a later stage has overtaken.
func (t *Timeline) owing(u *Upgrade) []*Operator {
	reached := -1
	for _, o := range t.Operators {
		if turn := o.TurnIn(u); turn != nil && turn.reported {
			reached = max(reached, o.Stage)
		}
	}
	var owing []*Operator
	for _, o := range t.Operators {
		turn := o.TurnIn(u)
		if turn == nil || turn.reported || turn.leftover || turn.State == Invisible || o.Last == nil {
			continue
		}
		if o.Stage >= reached {
			owing = append(owing, o)
		}
	}
	return owing
}

func (t *Timeline) operatorsMoved(heard time.Time) string {
	for _, u := range t.Upgrades {
		if u.Completed.After(heard) && len(t.owing(u)) > 0 {
			return "the upgrade completed, so they did finish"
		}
	}
	u := t.LastUpgrade()
	if u == nil || !u.Completed.IsZero() || t.Version == nil || !t.versions[len(t.versions)-1].at.After(heard) {
		return ""
	}
	awaited := cvomessage.Operators(t.Version.Progressing.Message)
	for _, o := range t.owing(u) {
		_, named := awaited[o.Name]
		if !named && t.awaitsLaterStage(awaited, o.Stage) {
			return "the upgrade went on to a later stage"
		}
	}
	return ""
}

func (t *Timeline) awaitsLaterStage(awaited map[string]time.Duration, stage int) bool {
	return slices.ContainsFunc(t.Operators, func(o *Operator) bool {
		_, named := awaited[o.Name]
		return named && o.Stage > stage
	})
}

func (t *Timeline) operatorsBusy() bool {
	if t.versionBusy() && len(t.owing(t.LastUpgrade())) > 0 {
		return true
	}
	return slices.ContainsFunc(t.Operators, func(o *Operator) bool { return o.Starting() && o.Payload })
}

// cutOff returns where an operator's run of a condition stops being seen, if it is
// still open when the operators' file ends. A condition can stay bad for good, so
// that says nothing of the other operators.
func (t *Timeline) cutOff(run *Run) (Doubt, bool) {
	ends := t.Sources[recording.KindOperator].FileEnds
	if run == nil || run.Initial || ends.IsZero() || t.To.Sub(ends) <= listDelay {
		return Doubt{}, false
	}
	return Doubt{Span: Span{ends, t.To}, Why: "the operators' file ends at " + text.Clock(ends) + ", before it had recovered"}, true
}

func (t *Timeline) versionMoved(heard time.Time) string {
	if t.showsUnknownRelease(heard) {
		return "an operator went on to another release"
	}
	if u := t.LastUpgrade(); t.versionBusy() && len(t.owing(u)) == 0 {
		done := t.lastDone(u)
		if done.After(heard) && t.To.Sub(done) > completionLag {
			return "every operator finished"
		}
	}
	return ""
}

// showsUnknownRelease reports whether, after a moment, an operator went from a
// release in the history to one that is not.
func (t *Timeline) showsUnknownRelease(after time.Time) bool {
	releases := t.releasesInHistory()
	for _, o := range t.Operators {
		before, now := o.history.at(after), o.OwnVersion()
		if before != nil && releases[before.Version(ownVersion)] && MajorMinor(now) != "" && !releases[now] {
			return true
		}
	}
	return false
}

func (t *Timeline) versionBusy() bool {
	u := t.LastUpgrade()
	return u != nil && u.Completed.IsZero()
}

// lastDone returns the last moment at which an operator is known to have been
// working towards the upgrade's target, or zero.
func (t *Timeline) lastDone(u *Upgrade) time.Time {
	var last time.Time
	for _, o := range t.Operators {
		if turn := o.TurnIn(u); turn != nil && turn.reported {
			last = later(last, turn.stillRunning)
		}
	}
	return last
}

func (t *Timeline) poolsMoved(heard time.Time) string {
	for _, n := range t.Nodes {
		for _, update := range n.Updates {
			if !update.Open && update.To.Sub(heard) > poolLag && t.To.Sub(update.To) > poolLag {
				return "node " + n.Name + " was updated"
			}
		}
	}
	return ""
}

func (t *Timeline) nodesMoved(heard time.Time) string {
	for _, grew := range t.poolGrowth() {
		if grew.From.Sub(heard) > poolLag {
			return "a pool gained a machine"
		}
	}
	return ""
}

func (t *Timeline) nodesBusy() bool {
	return slices.ContainsFunc(t.Nodes, func(n *Node) bool {
		return n.joining() || (len(n.Updates) > 0 && n.Updates[len(n.Updates)-1].Open)
	})
}
