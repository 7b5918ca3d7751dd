// Package obstacle names what stands in an upgrade's way: a release that is refused, an
// operator, a pool, a node, or the pod and the budget that a drain is stuck on. It
// follows each to its root, and says what to do about that.
//
// It promises to name only what was seen, and to count no time that was not. A link from
// cause to symptom is an inference, so it orders obstacles and never hides one.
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

// lasting is how long something that cleared must have been in an upgrade's way to be
// named, unless it took a quarter of that upgrade.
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
	sight.Period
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
	// explains has the IDs of the objects that it is known to have held up.
	explains []string
	// node is the one that a pod is on, or "".
	node string
	// hint is what a remedy should know of it: a budget's manager, or a pod's operator.
	hint string
	// cause and symptoms link it into a chain.
	cause    *badState
	symptoms []*badState
}

func (s *badState) id() string { return string(s.kind) + "/" + s.name }

// finder gathers the bad states of one timeline.
type finder struct {
	*timeline.Timeline
	// turnLimit is how long an operator's turn may take.
	turnLimit func(operator string) time.Duration
	// target is the version that the next upgrade is to, or "" if that is not known.
	target string
	states []*badState
}

func (t *finder) add(kind result.ObstacleKind, name string, r rank, at sight.Period, reason, message string) *badState {
	s := &badState{Period: at, rank: r, kind: kind, name: name, reason: reason, message: message}
	t.states = append(t.states, s)
	return s
}

// since is the time of a state that is known of the last moment, and perhaps since when.
func (t *finder) since(at time.Time) sight.Period {
	return sight.Period{Span: sight.Span{From: sight.Earlier(cmp.Or(at, t.To), t.To), To: t.To}, Open: true}
}

// InTheWay returns what is in the way at the last moment: of the upgrade that is
// under way, or else of the next one. It leaves out work that is merely not done yet.
func InTheWay(run *timeline.Timeline, turnLimit func(operator string) time.Duration, target string) []result.Obstacle {
	t := &finder{Timeline: run, turnLimit: turnLimit, target: target}
	t.find(func(s *badState) bool { return s.Open })
	t.states = slices.DeleteFunc(t.states, func(s *badState) bool { return s.rank == rankAwaited })
	t.findStandstill()
	t.findAgainstTarget()
	return t.chains()
}

// All returns what stood in the way of the upgrades. The open ones come first,
// and each root before its symptoms. An unfinished upgrade always has one, if only
// the work that it awaits. Input with no upgrade has what is InTheWay.
func All(run *timeline.Timeline, turnLimit func(operator string) time.Duration) []result.Obstacle {
	t := &finder{Timeline: run, turnLimit: turnLimit}
	keepsOpen := t.UnderWay() != nil || len(t.Upgrades) == 0 || !t.Sight.Shows(sight.Changes)
	keepsOpen = keepsOpen && len(t.Sight.Missing) == 0 // Or else what cleared them may be missing.
	t.find(func(s *badState) bool { return s.Open && (keepsOpen || s.apart) || t.lasted(s) })
	return t.chains()
}

// find gathers the bad states that are wanted, the work that is awaited, and the pods behind those.
func (t *finder) find(wanted func(*badState) bool) {
	t.findInRelease()
	t.findInOperators()
	t.findInPools()
	t.findInNodes()
	u := t.UnderWay()
	if u == nil {
		t.findAheadOfNext()
	}
	t.states = slices.DeleteFunc(t.states, func(s *badState) bool { return !wanted(s) })
	if u != nil {
		t.setAside(u)
		t.findAwaited(u)
	}
	t.findTroubledPods()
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
		held := work.And(t.InUpgrade.Sure).And(sight.Spans{s.Span}).Total()
		if !u.Finished.IsZero() && !u.Undated && held >= max(u.Work.Total()/4, time.Second) {
			return true
		}
		total += held
	}
	return total >= lasting
}

// distinct sorts the states, and drops those for which another of the same object stands.
func distinct(states []*badState) []*badState {
	slices.SortStableFunc(states, func(a, b *badState) int {
		return cmp.Or(trueFirst(a.Open, b.Open), trueFirst(!a.aside, !b.aside), cmp.Compare(a.rank, b.rank),
			trueFirst(a.blamed, b.blamed), a.From.Compare(b.From))
	})
	kept := map[string][]*badState{}
	return slices.DeleteFunc(states, func(s *badState) bool {
		others := kept[s.id()]
		i := slices.IndexFunc(others, s.yieldsTo)
		if i < 0 {
			kept[s.id()] = append(others, s)
		} else {
			others[i].explains = append(others[i].explains, s.explains...)
		}
		return i >= 0
	})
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
func (s *badState) yieldsTo(other *badState) bool {
	// An operator can be both unavailable and Degraded, a pool both paused and Degraded,
	// and manifests of two kinds can share a name. Upgradeable=False outlasts any of those.
	separate := s.rank == other.rank && slices.Contains([]rank{rankOperatorUnwell, rankPoolStopped, rankManifest}, s.rank)
	if s.kind == result.ObstacleRelease || s.rank == rankOperatorNotUpgradeable || separate {
		return false
	}
	if s.Open {
		return other.Open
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
