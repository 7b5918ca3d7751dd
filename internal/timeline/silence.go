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
	contradiction func(lastEvent time.Time) string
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
		if source.LastEvent.IsZero() || t.OpenGap(s.kind) != nil {
			continue
		}
		from, cause := source.LastEvent, s.contradiction(source.LastEvent)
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
		if turn := o.TurnIn(u); turn != nil && turn.reported && !turn.Latest.IsZero() {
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

func (t *Timeline) operatorsMoved(lastEvent time.Time) string {
	for _, u := range t.Upgrades {
		if u.Completed.After(lastEvent) && len(t.owing(u)) > 0 {
			return "the upgrade completed, so they did finish"
		}
	}
	for _, u := range t.Upgrades {
		if u.Completed.IsZero() && t.wentOnWithout(u, t.owing(u), lastEvent) {
			return "the cluster-version operator stopped waiting for one that had not finished"
		}
	}
	return ""
}

// wentOnWithout reports whether, after a moment, the cluster-version operator listed
// those that it was waiting on without an operator that should have been among them.
func (t *Timeline) wentOnWithout(u *Upgrade, owing []*Operator, after time.Time) bool {
	first, end := t.versions.during(Span{later(after, u.Opened), u.end})
	for _, r := range t.versions[first:max(first, end)] {
		if r.state == nil || !r.notBefore.After(after) || !r.notBefore.After(u.Opened) || !r.at.Before(u.end) {
			continue
		}
		awaited := cvomessage.Awaited(r.state.Progressing.Message)
		for _, o := range owing {
			begun := o.TurnIn(u).Latest
			stage := t.lastStageOf(awaited)
			passed := stage > o.Stage || (stage == o.Stage && !begun.IsZero() && begun.Before(r.notBefore))
			if passed && !slices.Contains(awaited, o.Name) {
				return true
			}
		}
	}
	return false
}

func (t *Timeline) lastStageOf(names []string) int {
	stage := -1
	for _, name := range names {
		stage = max(stage, stageOf(name, t.opts.Stages))
	}
	return stage
}

func (t *Timeline) operatorsBusy() bool {
	lastEvent := t.Sources[recording.KindOperator].LastEvent
	for _, u := range t.Upgrades {
		if u.Completed.IsZero() && u.end.After(lastEvent) && len(t.owing(u)) > 0 && !t.vouchesForStall(u) {
			return true
		}
	}
	return false
}

// vouchesForStall reports whether the ClusterVersion, in a file that goes on, says at
// the end that it is waiting on an operator that had not finished. A stalled
// operator writes nothing, so its file ends early.
func (t *Timeline) vouchesForStall(u *Upgrade) bool {
	ends := t.Sources[recording.KindClusterVersion].FileEnds
	cut := t.OpenGap(recording.KindClusterVersion) != nil || (!ends.IsZero() && t.To.Sub(ends) > listDelay)
	if u != t.LastUpgrade() || t.Version == nil || cut {
		return false
	}
	message := t.Version.Progressing.Message
	awaited, overdue := cvomessage.Awaited(message), cvomessage.Operators(message)
	return slices.ContainsFunc(t.owing(u), func(o *Operator) bool {
		return slices.Contains(awaited, o.Name) || overdue[o.Name] > 0
	})
}

// cutOff returns where an operator's interval of a condition stops being seen, if it is
// still open when the operators' file ends. A condition can stay bad for good, so
// that says nothing of the other operators.
func (t *Timeline) cutOff(interval *Interval) (Doubt, bool) {
	ends := t.Sources[recording.KindOperator].FileEnds
	if interval == nil || interval.Initial || ends.IsZero() || t.To.Sub(ends) <= listDelay {
		return Doubt{}, false
	}
	why := "the operators' file ends at " + text.Clock(ends) + ", before it had recovered"
	return Doubt{Span: Span{ends, t.To}, Why: why}, true
}

func (t *Timeline) versionMoved(lastEvent time.Time) string {
	if t.showsUnknownRelease(lastEvent) {
		return "an operator went on to another release"
	}
	if u := t.LastUpgrade(); t.versionBusy() && len(t.owing(u)) == 0 {
		done := t.lastDone(u)
		if done.After(lastEvent) && t.To.Sub(done) > completionLag {
			return "every operator finished"
		}
	}
	return ""
}

// showsUnknownRelease reports whether, after a moment, an operator went to a release
// that the history lacks, or left the one that it has as Completed.
func (t *Timeline) showsUnknownRelease(after time.Time) bool {
	releases := t.releasesInHistory()
	var running string
	if t.Version != nil && len(t.Version.History) > 0 && t.Version.History[0].Completed {
		running = t.Version.History[0].Version
	}
	for _, o := range t.Operators {
		before := o.history.at(after)
		if before == nil || !releases[before.Version(ownVersion)] {
			continue
		}
		moved := func(r revision[recording.Operator]) bool {
			if r.state == nil {
				return false
			}
			now := r.state.Version(ownVersion)
			changed := now != running || r.state.Version(imageVersion) != before.Version(imageVersion)
			left := !releases[now] || (before.Version(ownVersion) == running && changed)
			return left && MajorMinor(now) != ""
		}
		if slices.ContainsFunc(o.history[o.history.index(after)+1:], moved) {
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

func (t *Timeline) poolsMoved(lastEvent time.Time) string {
	for _, n := range t.Nodes {
		for _, update := range n.Updates {
			if !update.Open && update.To.Sub(lastEvent) > poolLag && t.To.Sub(update.To) > poolLag {
				return "node " + n.Name + " was updated"
			}
		}
	}
	return ""
}

func (t *Timeline) nodesMoved(lastEvent time.Time) string {
	for _, grew := range t.poolGrowth() {
		if grew.From.Sub(lastEvent) > poolLag {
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
