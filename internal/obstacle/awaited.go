package obstacle

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// awaited returns the work that an unfinished upgrade was waiting for at the end,
// given the obstacles that it has already.
func (t *finder) awaited(u *timeline.Upgrade, known []badState) []badState {
	var states []badState
	add := func(kind result.ObstacleKind, name string, during sight.Span, message string) {
		states = append(states, badState{
			Span: during, open: true, rank: rankAwaited,
			kind: kind, name: name, reason: result.Awaited, message: message,
		})
	}
	operators := t.AwaitedOperators(u)
	machineConfig := slices.Contains(operators, t.Operator(sight.MachineConfig))
	for _, p := range t.Pools {
		// Until Completed, only the control plane's pools are waited for.
		waitedFor := !u.Completed.IsZero() || machineConfig && isRequired(p.Last())
		work := p.Stretches(t.lastSeen(recording.KindPool), sight.HoldsUp, nil)
		if n := len(work); waitedFor && n > 0 && work[n-1].Open {
			last := work[n-1].Since(timeline.Updated)
			add(result.ObstaclePool, p.Name, last.Span, "is still updating"+counts(last.Last))
		}
	}
	for _, o := range operators {
		turn := o.TurnIn(u)
		since := cmp.Or(turn.Latest, turn.Earliest)
		if !t.Sight.Shows(sight.Changes) { // It does not show when the stage before was through.
			since = cmp.Or(turn.Latest, t.To)
		}
		what := "is not yet at " + cmp.Or(u.ToVersion, "the new release")
		if u.SameVersion() {
			what = "is not yet at its new image"
		}
		during := sight.Span{From: sight.Earlier(since, t.To), To: t.To}
		add(result.ObstacleOperator, o.Name, during, saying(what, progressMessage(o)))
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
	add(result.ObstacleRelease, cmp.Or(u.ToVersion, "unknown"), sight.Span{From: u.Opened, To: t.To}, message)
	return states
}

// lastMoved is the last sign of progress by the operators that are wanted, or else the
// upgrade's start. Only Progressing dates it where the change itself was not seen.
func (t *finder) lastMoved(u *timeline.Upgrade, wanted func(*timeline.Operator) bool) time.Time {
	moved := u.Opened
	for _, o := range t.Operators {
		turn := o.TurnIn(u)
		if turn == nil || o.Last == nil || turn.State != timeline.Done || !wanted(o) {
			continue
		}
		if turn.End.After(t.From) {
			moved = sight.Later(moved, turn.End)
			continue
		}
		// A later change is none of its turn, which a healthy upgrade would have been through by then.
		due := u.Opened.Add(time.Duration(o.Stage+1) * t.turnLimit(o.Name))
		moved = sight.Later(moved, sight.Earlier(o.Last.Progressing.Since, due))
	}
	return moved
}

// standstill names an upgrade in which no operator has finished for longer than any may
// take, if nothing else accounts for that. A worker in trouble does not, by itself.
func (t *finder) standstill(u *timeline.Upgrade, known []badState) []badState {
	dated := t.Version != nil && !u.Undated && t.Sight.Shows(sight.WholeStatus)
	accounts := func(s badState) bool {
		n := t.node(&s)
		return !s.aside && (n == nil || n.ControlPlane)
	}
	if !dated || !u.Completed.IsZero() || slices.ContainsFunc(known, accounts) {
		return nil
	}
	since := t.lastMoved(u, func(*timeline.Operator) bool { return true })
	// Going Progressing is a start only if something let the operator go. Otherwise it is a flap.
	letGo := t.lastLetGo(u)
	for _, o := range t.AwaitedOperators(u) {
		since = sight.Later(since, sight.Earlier(o.Last.Progressing.Since, letGo))
	}
	if t.lastSeen(recording.KindOperator).Sub(since) <= t.turnLimit(sight.MachineConfig) {
		return nil
	}
	message := saying("makes no progress", t.Version.Progressing.Message)
	return []badState{t.now(since, rankReleaseFailing, result.ObstacleRelease, target(t.Version), "NoProgress", message)}
}

// lastLetGo is the latest that the release, or an operator that is done, may have stopped holding up the rest.
func (t *finder) lastLetGo(u *timeline.Upgrade) time.Time {
	var at time.Time
	if t.Version.Failing.Status == recording.False {
		at = t.Version.Failing.Since
	}
	for _, o := range t.Operators {
		if turn := o.TurnIn(u); turn != nil && o.Last != nil && turn.State == timeline.Done {
			for _, c := range []recording.Condition{o.Last.Available, o.Last.Degraded, o.Last.Progressing} {
				at = sight.Later(at, c.Since)
			}
		}
	}
	return at
}
