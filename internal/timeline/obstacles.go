package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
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
	Span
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

// InTheWay returns what is in the way at the last moment: of the upgrade that is
// under way, or else of the next one. It leaves out work that is merely not done yet.
func (t *Timeline) InTheWay() []result.Obstacle {
	return obstacles(slices.DeleteFunc(t.statesAtEnd(), func(s badState) bool { return !s.open }))
}

// Obstacles returns what stood in the way of the upgrades. The open ones come first,
// and among them cause before symptom. An unfinished upgrade always has one, if only
// the work that it awaits. Input with no upgrade has what is InTheWay.
func (t *Timeline) Obstacles() []result.Obstacle {
	u := t.underWay()
	keepsOpen := u != nil || len(t.Upgrades) == 0 || t.Fidelity == recording.Snapshot
	states := slices.DeleteFunc(t.statesAtEnd(), func(s badState) bool {
		return !(s.open && (keepsOpen || s.apart)) && !t.lasted(&s)
	})
	if u != nil {
		states = append(states, t.awaited(u, states)...)
	}
	return obstacles(states)
}

// underWay returns the upgrade that is unfinished at the end, or nil.
func (t *Timeline) underWay() *Upgrade {
	if u := t.LastUpgrade(); u != nil && u.Finished.IsZero() {
		return u
	}
	return nil
}

func (t *Timeline) badStates() []badState {
	return slices.Concat(t.releaseStates(), t.operatorStates(), t.poolStates(), t.nodeStates(), t.strictBudgets())
}

// lasted reports whether the state was in an upgrade's way for long enough. An
// operator is in nobody's way once the release is Completed.
func (t *Timeline) lasted(s *badState) bool {
	if s.nextOnly {
		return false
	}
	if s.apart {
		return s.Duration() >= lasting
	}
	var total time.Duration
	for _, u := range t.Upgrades {
		work := u.work
		if s.kind == result.ObstacleOperator || s.kind == result.ObstacleRelease || s.kind == result.ObstacleManifest {
			work = []Span{{u.Opened, cmp.Or(u.Completed, u.end)}}
		}
		for _, stretch := range work {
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

// stretch is a time in which an object's states all had something in common.
type stretch[T any] struct {
	Span
	open bool
	// began is the revision that opened it, and last its last state.
	began *revision[T]
	last  *T
}

// stretchesWhere returns the stretches in which holds was surely true of the object,
// which was last in sight at seen. One ends early if same, which may be nil, is
// false of two states in a row.
func stretchesWhere[T any](h history[T], seen time.Time, holds func(*T) bool, same func(a, b *T) bool) []stretch[T] {
	var all []stretch[T]
	for i := range h {
		r := &h[i]
		inside := r.state != nil && holds(r.state)
		if n := len(all); n > 0 && all[n-1].open {
			current := &all[n-1]
			if inside && (same == nil || same(current.last, r.state)) {
				current.last = r.state
				continue
			}
			current.To, current.open = later(current.From, r.notBefore), false
		}
		if inside {
			all = append(all, stretch[T]{Span{r.at, later(r.at, seen)}, true, r, r.state})
		}
	}
	return all
}

// since moves the start of a stretch that nobody saw begin back to a condition's timestamp.
func (s stretch[T]) since(condition func(*T) recording.Condition) stretch[T] {
	s.From = s.began.date(condition(s.began.state).Since)
	return s
}

// lastSeen is the last moment at which a kind was in sight.
func (t *Timeline) lastSeen(kind recording.Kind) time.Time { return t.sight[kind].seenUntil(t.To) }

// saying appends the cluster's own words, if it has any.
func saying(what, message string) string {
	if message == "" {
		return what
	}
	return what + ": " + message
}
