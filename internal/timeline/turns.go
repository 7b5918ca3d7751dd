package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
)

// TurnState is how far an operator's turn got.
type TurnState int

const (
	// Waiting turns never came: an earlier stage was unfinished.
	Waiting TurnState = iota
	// Running turns had come, and were not done when the recording ended.
	Running
	// Done turns ended with the operator at the target.
	Done
	// CutShort turns ended with a retarget, or with the operator's deletion.
	CutShort
	// LeftBehind operators have left the release: an upgrade completed without them.
	LeftBehind
	// Invisible turns belong to an update that the operator's versions don't show.
	Invisible
	// Unshown turns may have ended at any time: the log has no versions of the operator.
	Unshown
)

// Turn is one operator's part in one upgrade. The cluster publishes no start
// time, so the start is bracketed.
type Turn struct {
	Upgrade *Upgrade
	State   TurnState
	// Earliest and Latest bracket the start, and their Signs say what marked
	// them. Latest is zero if there was no direct evidence.
	Earliest, Latest         time.Time
	EarliestSign, LatestSign string
	// End is when it was done, or else when it was last followed.
	End time.Time
	// Shortest and Longest bracket the length.
	Shortest, Longest time.Duration
	// Overdue is how long the CVO itself said it had waited, or 0.
	Overdue time.Duration
	// Rollout is the operator's own rollout. It may end beyond the recording. Where
	// lost history blurs its ends, it is the widest reading and SureRollout the narrowest.
	Rollout, SureRollout Span
	// Unknown says why Longest is no bound at all, or is "".
	Unknown string
	// Blurred is set if history was lost that could have narrowed the bracket.
	Blurred bool
	// Behind names an operator that a Waiting turn is queued behind.
	Behind string

	// sureStart is when its turn had certainly come.
	sureStart time.Time
	// queuedUntil is the last moment at which it was seen to be behind an unfinished stage, or zero.
	queuedUntil time.Time
	// stillRunning is the last moment at which it is known not to have been done.
	stillRunning time.Time
	// reported is set if the operator itself said that it was done, and leftover if
	// it had left the release before.
	reported, leftover bool
}

const namedByCVO = "the cluster-version operator named it"

// newTurn brackets a turn. Neither of its ends need have been seen:
//
//	earlier stages     first evidence      last seen not done     seen done
//	were through       of its turn                |                   |
//	     |------------------|=====================|-------------------|
//	  Earliest            Latest             stillRunning            End
//
// Shortest is the doubled part, and Longest the whole.
func (t *Timeline) newTurn(o *Operator, u *Upgrade, p *progress, g gate, during Span) *Turn {
	turn := &Turn{Upgrade: u, State: Running, Earliest: g.From, EarliestSign: g.sign, End: during.To, reported: p.reported}
	// A log has no trace of an operator that stalls in silence, so the stages just
	// before must have been seen, but for an optional one. machine-config does not go
	// Progressing ahead of its turn.
	isNext := o.Stage-g.stage <= 2 || o.Name == MachineConfig
	if t.Fidelity == recording.Changes && g.blocker == "" && !p.invisible && isNext {
		t.noticeLastingProgress(o, p, g.To, during.To)
	}
	turn.leftover = t.isLeftover(o, u, p)
	if !turn.leftover {
		t.boundByCompletion(o, u, p)
	}
	turn.Latest, turn.LatestSign = p.evidence, p.sign
	untouched := p.evidence.IsZero()
	if g.outOfOrder(p) {
		turn.Earliest, turn.EarliestSign = u.Opened, "the upgrade began"
	} else if !untouched {
		turn.Earliest = earlier(turn.Earliest, p.evidence)
	}
	queued := untouched && g.blocker != "" && u.Completed.IsZero() && p.done.To.IsZero()
	lostSight, unseen := t.outOfSightSince(during.To)
	if queued && unseen {
		lostSight = lostSight.Add(1) // The event at that very moment was still seen.
		turn.Earliest, turn.EarliestSign = later(turn.Earliest, lostSight), "the operators went out of sight"
		turn.queuedUntil = lostSight
	}
	// Without the ClusterVersion, the target itself may have changed.
	targetSeen := t.sight[recording.KindClusterVersion].seenUntil(during.To)
	turn.stillRunning = earlier(t.lastSeenUnchanged(o, during.To), targetSeen)
	switch {
	case turn.leftover:
		turn.State, turn.End = LeftBehind, turn.Earliest
	case p.invisible, u.sameVersion() && untouched && p.done.To.IsZero() && !u.Completed.IsZero():
		turn.State, turn.Earliest, turn.End = Invisible, u.Opened, cmp.Or(u.Completed, during.To)
		return turn
	case p.done.To.IsZero() && t.hidesVersions(o, u):
		turn.State, turn.End = Unshown, later(cmp.Or(u.Completed, during.To), turn.Earliest)
		turn.Longest = turn.End.Sub(turn.Earliest)
		return turn
	case !p.done.To.IsZero():
		turn.State, turn.End, turn.stillRunning = Done, later(p.done.To, turn.Earliest), p.done.From
	case queued && !unseen:
		turn.State, turn.Behind, turn.queuedUntil = Waiting, g.blocker, during.To
		return turn
	case !p.deleted.IsZero():
		turn.State, turn.End = CutShort, later(p.deleted, turn.Earliest)
		turn.stillRunning = t.lastSeenUnchanged(o, p.deleted.Add(-1))
	case !u.Completed.IsZero():
		turn.State, turn.End = LeftBehind, later(u.Completed, turn.Earliest)
	case u.Superseded:
		turn.State = CutShort
	}
	if t.Fidelity == recording.Snapshot && (turn.State != Running || p.sign != towardsTarget) {
		return turn
	}
	turn.Longest = max(turn.End.Sub(turn.Earliest), 0)
	if !turn.Latest.IsZero() && turn.stillRunning.After(turn.Latest) {
		turn.Shortest = max(turn.stillRunning.Sub(turn.Latest), 0)
	}
	return turn
}

// outOfSightSince reports whether the operators were out of sight at that time, and
// since when. The stages may have moved on from then, and no sooner.
func (t *Timeline) outOfSightSince(at time.Time) (since time.Time, unseen bool) {
	for _, s := range t.sight[recording.KindOperator].blurred {
		if s.Contains(at) && (!unseen || s.From.Before(since)) {
			since, unseen = s.From, true
		}
	}
	return since, unseen
}

func (t *Timeline) whyUnknown(turn *Turn, p *progress) string {
	switch {
	case t.Fidelity == recording.Snapshot:
		return "a snapshot does not show how long a turn took, and the cluster-version operator does not call it overdue"
	case turn.State == Unshown:
		return "the log has none of its versions, so it does not show when it was done"
	case p.unfinished:
		return "the upgrade completed, yet it was never seen to reach the target, so some of its events are missing"
	case turn.Upgrade.Undated && turn.Earliest.Equal(turn.Upgrade.Opened):
		return "its turn may have begun at any time before the input does"
	}
	return ""
}

// hidesVersions reports whether the operator may be done without the log saying
// so: it has no version though the upgrade completed, or the log has none at all
// and the operator is not visibly at work.
func (t *Timeline) hidesVersions(o *Operator, u *Upgrade) bool {
	versioned := func(o *Operator) bool { return o.Last != nil && len(o.Last.Versions) > 0 }
	if t.Fidelity != recording.Changes || o.Last == nil || versioned(o) {
		return false
	}
	atWork := o.Last.Progressing.Status == recording.True
	if t.Version != nil && !atWork {
		_, atWork = cvomessage.Operators(t.Version.Progressing.Message + "\n" + t.Version.Failing.Message)[o.Name]
	}
	return !u.Completed.IsZero() || (!atWork && !slices.ContainsFunc(t.Operators, versioned))
}

// noticeLastingProgress makes up for a log's lack of the CVO's messages.
// Progressing alone proves nothing, since some operators set it long before
// their turn. But one that set it after the earlier stages were through, and
// kept it for as long as it was not done, was at work.
func (t *Timeline) noticeLastingProgress(o *Operator, p *progress, gateOpened, end time.Time) {
	until := cmp.Or(p.done.From, end)
	for _, interval := range o.Progressing.Intervals {
		if interval.Initial || interval.From.Before(gateOpened) {
			continue
		}
		if interval.From.Before(until) && !interval.To.Before(until) {
			p.notice(interval.From, "it went Progressing after the earlier stages, and stayed so")
		}
	}
}

// lastSeenUnchanged returns the last moment up to limit at which the operator
// is known to have been in its state of that time, or zero.
func (t *Timeline) lastSeenUnchanged(o *Operator, limit time.Time) time.Time {
	seen := t.sight[recording.KindOperator].seenUntil(limit)
	if first := &o.history[0]; first.initial && first.at.After(limit) {
		return time.Time{}
	}
	// Where events of unknown times are missing, a state is known only when it was written.
	if i := o.history.index(limit); len(t.missing) > 0 && i >= 0 && i == len(o.history)-1 {
		seen = earlier(seen, o.history[i].at)
	}
	if next := o.history.index(limit) + 1; next < len(o.history) {
		seen = earlier(seen, o.history[next].notBefore)
	}
	return seen
}

// takeOverdue takes in the CVO's own word that the operator is overdue, which
// proves slowness even where the start was not seen.
func (turn *Turn) takeOverdue(m mention) {
	// Its messages lag. They don't outweigh a turn that was seen to its end before.
	if m.overdue == 0 || (turn.State == Done && m.overdueAt.After(turn.End) && !turn.Upgrade.Late) {
		return
	}
	since := max(turn.stillRunning.Sub(m.overdueAt), time.Second)
	if turn.State == Invisible || turn.State == Unshown {
		turn.State, since = Running, time.Second
	}
	turn.Overdue = m.overdue
	turn.Shortest = max(turn.Shortest, m.overdue+since)
	turn.Longest = max(turn.Longest, turn.Shortest)
}
