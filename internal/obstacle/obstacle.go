// Package obstacle names what stands in an upgrade's way: a release that is refused, an
// operator, a pool, a node, or the pod and the budget that a drain is stuck on.
//
// It promises to name only what was seen, and to count no time that was not.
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

// This file decides which bad states are obstacles. The files beside it find
// those states, for the release, the operators, the machines and the drains.

// lasting is how long something that cleared must have been in an upgrade's way to be named.
const lasting = 5 * time.Minute

// rank orders obstacles, cause before symptom. Of two that an object has at one
// time, the one that ranks first stands for both.
type rank int

const (
	rankRefusedRelease rank = iota
	rankManifest
	rankBudget
	rankPod
	rankNodeDegraded
	rankNodeStuck
	rankNodeIdle
	rankPoolStopped
	rankPoolSlow
	rankOperatorUnwell
	rankOperatorOverdue
	rankOperatorNotUpgradeable
	rankReleaseFailing
	rankAwaited
	rankEarlierRelease
)

// badState is a stretch in which an object was in a state that can hold an upgrade up.
type badState struct {
	sight.Span
	// open is set if it was still so when it was last seen.
	open bool
	rank rank
	kind result.ObstacleKind
	// name, reason and message are the obstacle's.
	name, reason, message string
	// apart is set if it holds things up outside the time in which an upgrade is at work.
	apart bool
	// nextOnly is set if it says nothing of an upgrade that is over.
	nextOnly bool
	// aside is set if the upgrade under way is not waiting for it, and blamed if the
	// cluster-version operator says that it is.
	aside, blamed bool
}

// finder looks for obstacles in one timeline.
type finder struct {
	*timeline.Timeline
	// turnLimit is how long an operator's turn may take.
	turnLimit func(operator string) time.Duration
}

// InTheWay returns what is in the way at the last moment: of the upgrade that is
// under way, or else of the next one. It leaves out work that is merely not done yet.
func InTheWay(run *timeline.Timeline, turnLimit func(operator string) time.Duration) []result.Obstacle {
	t := &finder{run, turnLimit}
	return obstacles(slices.DeleteFunc(t.statesAtEnd(), func(s badState) bool { return !s.open }))
}

// All returns what stood in the way of the upgrades. The open ones come first,
// and among them cause before symptom. An unfinished upgrade always has one, if only
// the work that it awaits. Input with no upgrade has what is InTheWay.
func All(run *timeline.Timeline, turnLimit func(operator string) time.Duration) []result.Obstacle {
	t := &finder{run, turnLimit}
	u := t.UnderWay()
	keepsOpen := u != nil || len(t.Upgrades) == 0 || !t.Sight.Shows(sight.Changes)
	keepsOpen = keepsOpen && len(t.Sight.Missing()) == 0 // Or else what cleared them may be missing.
	states := slices.DeleteFunc(t.statesAtEnd(), func(s badState) bool {
		return !(s.open && (keepsOpen || s.apart)) && !t.lasted(&s)
	})
	if u != nil {
		states = append(states, t.awaited(u, states)...)
	}
	return obstacles(states)
}

func (t *finder) badStates() []badState {
	return slices.Concat(t.releaseStates(), t.operatorStates(), t.poolStates(), t.nodeStates(), t.strictBudgets())
}

// lasted reports whether the state was in an upgrade's way for long enough. An
// operator is in nobody's way once the release is Completed.
func (t *finder) lasted(s *badState) bool {
	if s.nextOnly {
		return false
	}
	if s.apart {
		return s.Duration() >= lasting
	}
	var total time.Duration
	for _, u := range t.Upgrades {
		work := u.Work
		if s.kind == result.ObstacleOperator || s.kind == result.ObstacleRelease || s.kind == result.ObstacleManifest {
			work = sight.Spans{{From: u.Opened, To: cmp.Or(u.Completed, u.End)}}
		}
		for _, stretch := range work.And(t.InUpgrade.Sure) {
			total += max(stretch.Intersect(s.Span).Duration(), 0)
		}
	}
	return total >= lasting
}

// obstacles sorts the states, and drops those for which another of the same object stands.
func obstacles(states []badState) []result.Obstacle {
	slices.SortStableFunc(states, func(a, b badState) int {
		return cmp.Or(trueFirst(a.open, b.open), trueFirst(!a.aside, !b.aside), cmp.Compare(a.rank, b.rank),
			trueFirst(a.blamed, b.blamed), a.From.Compare(b.From))
	})
	type object struct {
		kind result.ObstacleKind
		name string
	}
	named := map[object][]badState{}
	var all []result.Obstacle
	for _, s := range states {
		key := object{s.kind, s.name}
		if slices.ContainsFunc(named[key], s.yieldsTo) {
			continue
		}
		named[key] = append(named[key], s)
		all = append(all, result.Obstacle{
			Kind: s.kind, Name: s.name, Reason: s.reason, Message: s.message,
			From: s.From, To: s.To, Open: s.open, Aside: s.aside,
		})
	}
	return all
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// yieldsTo reports whether another state of the same object says all that s does.
func (s *badState) yieldsTo(other badState) bool {
	// An operator can be both unavailable and Degraded, a pool both paused and Degraded,
	// and manifests of two kinds can share a name. Upgradeable=False outlasts any of those.
	separate := s.rank == other.rank && slices.Contains([]rank{rankOperatorUnwell, rankPoolStopped, rankManifest}, s.rank)
	if s.kind == result.ObstacleRelease || s.rank == rankOperatorNotUpgradeable || separate {
		return false
	}
	if s.open {
		return other.open
	}
	return other.rank <= s.rank && other.Intersect(s.Span).Duration() > s.Duration()/2
}

// lastSeen is the last moment at which a kind was in sight.
func (t *finder) lastSeen(kind recording.Kind) time.Time { return t.Sight.SeenUntil(kind, t.To) }

// saying appends the cluster's own words, if it has any.
func saying(what, message string) string {
	if message == "" {
		return what
	}
	return what + ": " + message
}
