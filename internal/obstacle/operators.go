package obstacle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func (t *finder) operatorStates() []badState {
	var states []badState
	for _, o := range t.Operators {
		if t.isWaitedFor(o) {
			states = append(states, t.unwell(o, sight.Unavailable, "is unavailable")...)
			states = append(states, t.unwell(o, sight.Degraded, "is Degraded")...)
			states = append(states, t.silent(o)...)
		}
		states = append(states, t.overdue(o)...)
	}
	if u := t.UnderWay(); u != nil && t.Sight.Shows(sight.WholeStatus) {
		for _, o := range t.AwaitedOperators(u) {
			states = append(states, t.stalled(o, u)...)
		}
	}
	return states
}

// isWaitedFor reports whether the cluster-version operator minds the operator's health.
// It does not mind an add-on's, nor that of one which has left the release.
func (t *finder) isWaitedFor(o *timeline.Operator) bool {
	u := t.LastUpgrade()
	if u == nil {
		return true
	}
	turn := o.TurnIn(u)
	return o.Payload && (turn == nil || turn.State != timeline.LeftBehind)
}

// unwell leaves out a new operator's time before it is first Available, which is its turn.
func (t *finder) unwell(o *timeline.Operator, spec sight.Condition, what string) []badState {
	holds := func(state *recording.Operator) bool { return spec.Has(spec.Of(state).Status) }
	sameInterval := func(a, b *recording.Operator) bool { return t.unbroken(spec.Of(a), spec.Of(b)) }
	brief := lasting
	for _, u := range t.Upgrades {
		brief = min(brief, enough(u))
	}
	var states []badState
	for _, s := range o.History.Stretches(t.lastSeen(recording.KindOperator), holds, sameInterval) {
		s = s.Since(spec.Of)
		if !s.Open && s.Duration() < brief {
			continue // A flapping operator has many thousands of these.
		}
		starting := func(b timeline.Birth) bool {
			unfinished := !b.Available && !b.Deleted
			return b.New != sight.No && !s.From.Before(b.From) && (b.Contains(s.To) || unfinished)
		}
		if (len(o.Turns) > 0 || s.Duration() < lasting) && slices.ContainsFunc(o.Births, starting) {
			continue
		}
		c := spec.Of(s.Last)
		states = append(states, badState{
			Span: s.Span, open: s.Open, rank: rankOperatorUnwell, kind: result.ObstacleOperator, name: o.Name,
			reason: cmp.Or(c.Reason, spec.Type+"="+string(c.Status)), message: saying(what, c.Message),
		})
	}
	return states
}

// silent names an operator of the release that does not say whether it is healthy, which
// the cluster-version operator waits for as it does for bad news. A new one has its turn to.
func (t *finder) silent(o *timeline.Operator) []badState {
	if o.Last == nil || !o.Payload || !t.Sight.Shows(sight.WholeStatus) || t.Installed.IsZero() ||
		t.isLost(recording.KindOperator) {
		return nil
	}
	if u := t.UnderWay(); u != nil && !o.Last.Created.Before(u.Opened) {
		return nil
	}
	for _, spec := range []sight.Condition{sight.Unavailable, sight.Degraded} {
		if spec.Of(o.Last).Status == "" {
			s := t.now(t.To, rankOperatorUnwell, result.ObstacleOperator, o.Name, "NotReported",
				"has no "+spec.Type+" condition")
			return []badState{s}
		}
	}
	return nil
}

// unbroken reports whether a bad condition stayed so between two states. It may not
// have if it last changed while history was lost.
func (t *finder) unbroken(before, after recording.Condition) bool {
	unseen := t.Sight.Unseen(recording.KindOperator).Possible
	return before.Since.Equal(after.Since) || !unseen.Overlaps(sight.At(after.Since))
}

// overdue returns the turns that were surely longer than their limit.
func (t *finder) overdue(o *timeline.Operator) []badState {
	var states []badState
	for _, turn := range o.Turns {
		if turn.State == timeline.LeftBehind {
			continue
		}
		limit := t.turnLimit(o.Name)
		if turn.Shortest <= limit {
			continue
		}
		to := cmp.Or(turn.Upgrade.ToVersion, "the new release")
		what := fmt.Sprintf("took over %s to update to %s", text.Duration(limit), to)
		if turn.State == timeline.Running {
			what = notDone(o, limit)
		}
		end := sight.Earlier(turn.End, sight.Later(turn.StillRunning, turn.Earliest))
		states = append(states, badState{
			Span: sight.Span{From: end.Add(-turn.Shortest), To: end}, open: turn.State == timeline.Running,
			rank: rankOperatorOverdue, kind: result.ObstacleOperator, name: o.Name, reason: "Overdue", message: what,
		})
	}
	return states
}

// progressMessage is what the operator last said that it was doing, or "".
func progressMessage(o *timeline.Operator) string {
	if o.Last == nil || o.Last.Progressing.Status != recording.True {
		return ""
	}
	return o.Last.Progressing.Message
}

// stalled names an awaited operator that has been Progressing for longer than its limit,
// since the earlier stages were through. Unlike overdue, it needs no sight of the turn's start.
func (t *finder) stalled(o *timeline.Operator, u *timeline.Upgrade) []badState {
	c, limit, turn := o.Last.Progressing, t.turnLimit(o.Name), o.TurnIn(u)
	if c.Status != recording.True || c.Since.IsZero() || !turn.SurelyCame() || turn.Shortest > limit {
		return nil
	}
	earlier := t.lastMoved(u, func(other *timeline.Operator) bool { return other.Stage < o.Stage })
	since := sight.Later(c.Since, earlier)
	seen := t.lastSeen(recording.KindOperator)
	// A stalled upgrade leaves the ClusterVersion quiet. Without it, only the operators show a change of target.
	if lost := t.lastSeen(recording.KindClusterVersion); t.Sight.MovedOnAfter(lost) {
		seen = sight.Earlier(seen, lost)
	}
	if seen.Sub(since) <= limit {
		return nil
	}
	return []badState{t.now(since, rankOperatorOverdue, result.ObstacleOperator, o.Name, "Overdue", notDone(o, limit))}
}

func notDone(o *timeline.Operator, limit time.Duration) string {
	return saying("is not done after more than "+text.Duration(limit), progressMessage(o))
}

// podFaults words the troubles that keep an operator's pod from running, the most telling first.
var podFaults = []struct {
	kind recording.TroubleKind
	what string
}{
	{recording.CrashLoop, "keeps crashing"},
	{recording.ImagePull, "cannot pull its image"},
	{recording.Unschedulable, "cannot be scheduled"},
}

// troubledPods names, for each operator that is unwell or awaited, the most telling pod of its own.
func (t *finder) troubledPods(states []badState) []badState {
	var pods []badState
	for i := range states {
		s := &states[i]
		if s.kind != result.ObstacleOperator || s.rank == rankOperatorNotUpgradeable {
			continue
		}
		for _, fault := range podFaults {
			k := slices.IndexFunc(t.Pods, func(pod timeline.PodTrouble) bool {
				return pod.Kind == fault.kind && t.accountsFor(&pod, s)
			})
			if k < 0 {
				continue
			}
			pod := &t.Pods[k]
			what := "of operator " + s.name + " " + fault.what
			if pod.Node != "" {
				what += " on node " + pod.Node
			}
			if pod.Restarts > 0 {
				what = saying(what+", with "+text.Count(pod.Restarts, "restart"), pod.LastTermination)
			}
			pods = append(pods, badState{
				Span: pod.Span, open: s.open, aside: s.aside, rank: rankPod, kind: result.ObstaclePod,
				name: pod.Namespace + "/" + pod.Pod, reason: pod.Reason, message: what,
				explains: []string{s.id()}, node: pod.Node, hint: s.name,
			})
			break
		}
	}
	return pods
}

// settledLoop is how many restarts show, in one look, that a pod will not come right by itself.
const settledLoop = 5

// accountsFor reports whether a pod is the operator's, and was in trouble while that was.
// Any rollout has pods that wait or crash for a moment.
func (t *finder) accountsFor(pod *timeline.PodTrouble, s *badState) bool {
	if pod.NonCritical || !slices.Contains(t.Operator(s.name).Namespaces, pod.Namespace) {
		return false
	}
	if !s.open {
		return !pod.Open && pod.Intersect(s.Span).Duration() > s.Duration()/2
	}
	return pod.Open && (s.rank != rankAwaited || pod.Duration() >= lasting || pod.Restarts >= settledLoop)
}
