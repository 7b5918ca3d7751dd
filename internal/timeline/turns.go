package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Turn is one operator's part in one upgrade. The cluster publishes no start
// time, and neither end need have been seen:
//
//	earlier stages     first evidence      last seen not done     seen done
//	were through       of its turn                |                   |
//	     |------------------|=====================|-------------------|
//	  Earliest            Latest             StillRunning            End
//
// Shortest is the doubled part, and Longest the whole.
type Turn struct {
	Upgrade *Upgrade
	State   result.TurnState
	// Latest is zero if there was no direct evidence. End is when it was last followed,
	// if it was never done.
	Earliest, Latest, StillRunning, End time.Time
	// EarliestSign and LatestSign say what marked those moments.
	EarliestSign, LatestSign string
	Shortest, Longest        time.Duration
	// Overdue is how long the CVO itself said it had waited, or 0.
	Overdue time.Duration
	// Rollout runs from the start of the turn until the operator has been quiet for a
	// while after it. It may end beyond the recording.
	Rollout sight.Set
	// Unbounded says why Longest is no bound at all. It is nil if it is one.
	Unbounded *sight.Cause
	// Blurred is set if history was lost, or came before the input, that could have narrowed the bracket.
	Blurred bool
	// WhollySeen is set if the bracket is as narrow as the cluster's own words make it.
	WhollySeen bool
	// MayLag is set if an operand may still be at the old release. A log shows that only when it catches up.
	MayLag bool
	// Behind names an operator that a Waiting turn is queued behind.
	Behind string

	// began is when the rollout did.
	began sight.Moment
	// reported is set if the operator itself said that it was done, leftover if it had
	// left the release before, and overtaken if a later stage began without it.
	reported, leftover, overtaken bool
	// tookBack is set if it reported the target and then an old release again.
	tookBack bool
	// awaitedInVain is set if the upgrade waited for it and completed, and yet it never showed the target.
	awaitedInVain bool
}

// When returns the time that the turn took.
func (turn *Turn) When() sight.Set {
	start := sight.Moment{Earliest: turn.End.Add(-turn.Longest), Latest: turn.End.Add(-turn.Shortest)}
	end := sight.Exactly(turn.End)
	if turn.Unbounded != nil || turn.State == result.TurnRunning {
		end.Latest = sight.Never
	}
	return sight.Between(start, end, sight.Cause{})
}

// SurelyCame reports whether no earlier stage can have been holding the turn up to the end.
func (turn *Turn) SurelyCame() bool { return turn.began.Latest.Before(sight.Never) }

// Past returns the time in its upgrade at which the turn had begun more than limit ago.
func (turn *Turn) Past(limit time.Duration) sight.Set {
	due := sight.Moment{Earliest: turn.End.Add(limit - turn.Longest + 1), Latest: turn.End.Add(limit - turn.Shortest + 1)}
	if turn.Unbounded != nil {
		due.Earliest = turn.Earliest
	}
	end := sight.Exactly(sight.Never)
	if turn.Upgrade.followed {
		end = sight.Exactly(turn.Upgrade.End)
	}
	return sight.Between(due, end, sight.Cause{})
}

func (t *Timeline) newTurn(o *Operator, u *Upgrade, p *progress, g gate, said mention) *Turn {
	turn := &Turn{Upgrade: u, Earliest: g.Earliest, EarliestSign: g.sign, End: u.Windows[0].To, reported: p.reported}
	turn.tookBack = !p.tookBack.IsZero()
	if turn.tookBack {
		turn.End = u.End
	}
	t.noticeLastingProgress(o, p, g, turn.End)
	turn.leftover = t.isLeftover(o, u, p)
	// A new image is known only by the old one.
	oldImageUnseen := u.SameVersion() && t.Sight.Unseen(recording.KindOperator).Possible.Overlaps(sight.At(u.Opened))
	hidden := oldImageUnseen || !p.isDone() && t.hidesVersions(o, u)
	if !u.Completed.IsZero() && !turn.leftover && !hidden && !p.invisible && !turn.tookBack && p.deleted.IsZero() {
		t.boundByCompletion(o, u, p)
		// A new operator may report only after Completed, and then nothing of it is missing.
		startedLate := o.History.At(u.Opened) == nil && o.OwnVersion() == u.ToVersion
		turn.awaitedInVain = p.isDone() && !p.reported && p.versioned.IsZero() && !u.SameVersion() && !startedLate &&
			t.unchangedUntil(o, u.Completed).Equal(u.Completed)
	}
	turn.Latest, turn.LatestSign = p.evidence, p.sign
	if g.outOfOrder(p) {
		turn.Earliest, turn.EarliestSign = u.Opened, upgradeBegan
	} else if !p.evidence.IsZero() {
		turn.Earliest = sight.Earlier(turn.Earliest, p.evidence)
	}
	t.placeEnd(turn, o, p, g, hidden)
	turn.StillRunning = sight.Earlier(turn.StillRunning, cmp.Or(p.perhapsDone, sight.Never))
	t.measure(turn, p, said)
	turn.takeOverdue(said)
	t.placeRollout(turn, o, p, g)
	return turn
}

// placeEnd says how far the turn got, and when.
func (t *Timeline) placeEnd(turn *Turn, o *Operator, p *progress, g gate, hidden bool) {
	u := turn.Upgrade
	untouched := p.evidence.IsZero() && !p.isDone()
	queued := untouched && g.blocker != "" && u.Completed.IsZero()
	// While the operators are out of sight, the stages may move on.
	unseen := t.Sight.Unseen(recording.KindOperator).Possible.Overlapping(sight.At(turn.End))
	if queued && len(unseen) > 0 && g.surelyBlocked {
		turn.Earliest, turn.EarliestSign = sight.Later(turn.Earliest, unseen[0].From), "the operators went out of sight"
	}
	// Without the ClusterVersion, the target itself may have changed.
	turn.StillRunning = sight.Earlier(t.unchangedUntil(o, turn.End),
		t.Sight.SeenUntil(recording.KindClusterVersion, turn.End))
	if len(t.Sight.Missing) > 0 {
		turn.StillRunning = sight.Earlier(turn.StillRunning, t.Sight.Versions[len(t.Sight.Versions)-1].At)
	}
	if u.Superseded && len(unseen) > 0 { // It may have been done, and gone back for the next target.
		turn.StillRunning = sight.Earlier(turn.StillRunning, unseen[0].From)
	}

	switch {
	case turn.leftover:
		turn.State, turn.End = result.TurnLeftBehind, turn.Earliest
	case p.invisible, u.SameVersion() && untouched && !u.Completed.IsZero():
		turn.State, turn.Earliest, turn.End = result.TurnInvisible, u.Opened, cmp.Or(u.Completed, turn.End)
	case hidden:
		turn.State, turn.End = result.TurnUnshown, sight.Later(cmp.Or(u.Completed, turn.End), turn.Earliest)
		turn.StillRunning = turn.Earliest
	case p.isDone():
		turn.State, turn.End, turn.StillRunning = result.TurnDone, sight.Later(p.done.Latest, turn.Earliest), p.done.Earliest
	case queued && len(unseen) == 0:
		turn.State, turn.Behind = result.TurnWaiting, g.blocker
	case !p.deleted.IsZero():
		turn.State, turn.End = result.TurnCutShort, sight.Later(p.deleted, turn.Earliest)
		turn.StillRunning = t.unchangedUntil(o, t.Sight.SeenUntil(recording.KindClusterVersion, p.deleted.Add(-1)))
	case !u.Completed.IsZero() && !turn.tookBack:
		turn.State, turn.End = result.TurnLeftBehind, sight.Later(u.Completed, turn.Earliest)
	case u.Superseded:
		turn.State = result.TurnCutShort
	default:
		turn.State = result.TurnRunning
	}
}

// measure brackets the turn's length.
func (t *Timeline) measure(turn *Turn, p *progress, said mention) {
	unbounded := func(code result.CauseCode, words string) { turn.Unbounded = new(sight.Because(code, words)) }
	snapshot := !t.Sight.Shows(sight.Changes)
	switch {
	case snapshot:
		unbounded(result.CauseSnapshot,
			"a snapshot does not show how long a turn took, and the cluster-version operator does not call it overdue")
	case turn.State == result.TurnUnshown:
		unbounded(result.CauseNotShown, "the input lacks its versions, so it does not show when it was done")
	case turn.awaitedInVain:
		unbounded(result.CauseNotWatched,
			"the upgrade completed, yet it was never seen to reach the target, so some of its events are missing")
	case turn.Upgrade.Undated && turn.Earliest.Equal(turn.Upgrade.Opened):
		unbounded(result.CauseLateStart, "its turn may have begun at any time before the input does")
	}
	whole := Span{From: turn.Earliest, To: turn.End}
	turn.MayLag = !t.Sight.Shows(sight.WholeStatus) && turn.Upgrade.Completed.IsZero()
	turn.Blurred = turn.Earliest.Before(t.From) && !snapshot ||
		t.Sight.Unseen(recording.KindOperator).Possible.Overlaps(whole) ||
		t.Sight.Unseen(recording.KindClusterVersion).Possible.Overlaps(whole)
	turn.WhollySeen = !turn.Blurred && turn.Unbounded == nil && turn.State != result.TurnRunning &&
		t.Sight.Shows(sight.WholeStatus) && p.done.Earliest.Equal(p.done.Latest) && !said.undated
	// The CVO names whoever it waits for, so a turn that was cut short with no word of it never came.
	unnamed := turn.State == result.TurnCutShort && turn.Latest.IsZero() && turn.WhollySeen
	if turn.State == result.TurnWaiting || turn.State == result.TurnInvisible || unnamed {
		return
	}
	if !turn.Latest.IsZero() && turn.State != result.TurnUnshown {
		turn.Shortest = max(turn.StillRunning.Sub(turn.Latest), 0)
	}
	if !snapshot || turn.Shortest > 0 {
		turn.Longest = max(whole.Duration(), turn.Shortest)
	}
}

// hidesVersions reports whether the operator may be done without the log saying
// so: it has no version though the upgrade completed, or it is not visibly at work
// in a log that begins late or has no versions at all.
func (t *Timeline) hidesVersions(o *Operator, u *Upgrade) bool {
	versioned := func(o *Operator) bool { return o.Last != nil && len(o.Last.Versions) > 0 }
	if t.Sight.Shows(sight.WholeStatus) || o.Last == nil {
		return false
	}
	if versioned(o) { // Its own version may have changed just before the log begins.
		return u.Undated && o.OwnVersion() == "" && !u.Lags(o.Last)
	}
	atWork := o.Last.Progressing.Status == recording.True
	return !u.Completed.IsZero() || !atWork && (u.Undated || !slices.ContainsFunc(t.Operators, versioned))
}

// noticeLastingProgress makes up for a log's lack of the CVO's messages.
// Progressing alone proves nothing, since some operators set it long before
// their turn. But one that set it after the earlier stages were through, and
// kept it for as long as it was not done, was at work.
func (t *Timeline) noticeLastingProgress(o *Operator, p *progress, g gate, end time.Time) {
	// A log has no trace of an operator that stalls in silence, so the stages just
	// before must have been seen, but for an optional one. machine-config does not go
	// Progressing ahead of its turn.
	isNext := o.Stage-g.stage <= 2 || o.Name == sight.MachineConfig
	if t.Sight.Shows(sight.WholeStatus) || g.blocker != "" || p.invisible || !isNext {
		return
	}
	until := cmp.Or(p.done.Earliest, end)
	for _, interval := range o.Progressing.Intervals {
		if !interval.Initial && !interval.From.Before(g.Latest) && interval.From.Before(until) && !interval.To.Before(until) {
			p.notice(interval.From, "it went Progressing after the earlier stages, and stayed so")
		}
	}
}

// takeOverdue takes in the CVO's own word that the operator is overdue, which
// proves slowness even where the start was not seen.
func (turn *Turn) takeOverdue(m mention) {
	// Its messages lag. They don't outweigh a turn that was seen to its end before.
	if m.overdue == 0 || (turn.State == result.TurnDone && m.overdueAt.After(turn.End) && !turn.Upgrade.Late) {
		return
	}
	since := max(turn.StillRunning.Sub(m.overdueAt), time.Second)
	if turn.State == result.TurnInvisible || turn.State == result.TurnUnshown {
		turn.State, since = result.TurnRunning, time.Second
	}
	turn.Overdue = m.overdue
	turn.Shortest = max(turn.Shortest, m.overdue+since)
	turn.Longest = max(turn.Longest, turn.Shortest)
}
