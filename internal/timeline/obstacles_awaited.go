package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// awaited returns the work that an unfinished upgrade was waiting for at the end,
// given the obstacles that it has already.
func (t *Timeline) awaited(u *Upgrade, known []badState) []badState {
	var states []badState
	add := func(kind result.ObstacleKind, name string, during Span, message string) {
		states = append(states, badState{
			Span: during, open: true, rank: rankAwaited,
			kind: kind, name: name, reason: result.Awaited, message: message,
		})
	}
	operators := t.AwaitedOperators(u)
	machineConfig := slices.ContainsFunc(operators, func(o *Operator) bool { return o.Name == MachineConfig })
	for _, p := range t.Pools {
		// Until Completed, only the control plane's pool is waited for.
		waitedFor := !u.Completed.IsZero() || machineConfig && p.Name == masterPool
		work := stretchesWhere(p.history, t.lastSeen(recording.KindPool), holdsUp, nil)
		if n := len(work); waitedFor && n > 0 && work[n-1].open {
			last := work[n-1].since(updated)
			add(result.ObstaclePool, p.Name, last.Span, "is still updating"+counts(last.last))
		}
	}
	for _, o := range operators {
		turn := o.TurnIn(u)
		since := cmp.Or(turn.Latest, turn.Earliest)
		if t.Fidelity == recording.Snapshot { // It does not show when the stage before was through.
			since = cmp.Or(turn.Latest, t.To)
		}
		what := "is not yet at " + cmp.Or(u.ToVersion, "the new release")
		if u.sameVersion() {
			what = "is not yet at its new image"
		}
		add(result.ObstacleOperator, o.Name, Span{earlier(since, t.To), t.To}, saying(what, o.progressMessage()))
	}
	explains := func(s badState) bool { return s.open && !s.aside && !s.apart }
	if len(states) > 0 || slices.ContainsFunc(known, explains) {
		return states
	}
	message := "is Completed, and its nodes are still being updated"
	if u.Completed.IsZero() {
		message = "is not yet Completed"
		if t.Version != nil {
			message = saying(message, t.Version.Progressing.Message)
		}
	}
	add(result.ObstacleRelease, cmp.Or(u.ToVersion, "unknown"), Span{u.Opened, t.To}, message)
	return states
}

// AwaitedOperators returns those whose turn had come and that were not done. A log can
// hide the end of a turn, so there it takes a sign of work as well.
func (t *Timeline) AwaitedOperators(u *Upgrade) []*Operator {
	if !u.Completed.IsZero() {
		return nil
	}
	var mentioned map[string]time.Duration
	if t.Version != nil {
		mentioned = cvomessage.Operators(t.Version.Progressing.Message)
	}
	var operators []*Operator
	for _, o := range t.Operators {
		turn := o.TurnIn(u)
		if turn == nil || o.Last == nil {
			continue
		}
		_, named := mentioned[o.Name]
		atWork := named || !turn.Latest.IsZero() || o.Last.Progressing.Status == recording.True
		running := turn.State == Running && (atWork || t.Fidelity != recording.Changes && !turn.Blurred)
		if running || named && (turn.State == Invisible || turn.State == Unshown) {
			operators = append(operators, o)
		}
	}
	return operators
}
