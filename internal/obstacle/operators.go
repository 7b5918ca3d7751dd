package obstacle

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func (t *finder) findInOperators() {
	for _, o := range t.Operators {
		if t.isWaitedFor(o) {
			t.findUnwell(o, sight.Unavailable, "is unavailable")
			t.findUnwell(o, sight.Degraded, "is Degraded")
			t.findSilent(o)
		}
		t.findOverdue(o)
	}
	if u := t.UnderWay(); u != nil && t.Sight.Shows(sight.WholeStatus) {
		for _, o := range t.AwaitedOperators(u) {
			t.findStalled(o, u)
		}
	}
}

// isWaitedFor reports whether the cluster-version operator minds the operator's health.
// It does not mind an add-on's, nor that of one which has left the release.
func (t *finder) isWaitedFor(o *timeline.Operator) bool {
	u := t.LastUpgrade()
	if u == nil {
		return true
	}
	turn := o.TurnIn(u)
	return o.Payload && (turn == nil || turn.State != result.TurnLeftBehind)
}

// findUnwell leaves out a new operator's time before it is first Available, which is its turn.
func (t *finder) findUnwell(o *timeline.Operator, spec sight.Condition, what string) {
	holds := func(state *recording.Operator) bool { return spec.Has(spec.Of(state).Status) }
	unbroken := func(a, b *recording.Operator) bool { // It may have cleared if it last changed in lost history.
		since := spec.Of(b).Since
		return spec.Of(a).Since.Equal(since) || !t.Sight.Unseen(recording.KindOperator).Possible.Overlaps(sight.At(since))
	}
	seen := sight.UnchangedUntil(t.Sight, recording.KindOperator, o.History, t.To)
	for _, s := range o.History.Stretches(seen, holds, unbroken) {
		s = s.Since(spec.Of)
		if !s.Open && !t.lasted(&badState{Period: s.Period, kind: result.ObstacleOperator}) {
			continue // A flapping operator has many thousands of these.
		}
		isStarting := slices.ContainsFunc(o.Births, func(b timeline.Birth) bool {
			return b.New != sight.No && !s.From.Before(b.From) && (b.Contains(s.To) || !b.Available && !b.Deleted)
		})
		if c := spec.Of(s.Last); !isStarting || len(o.Turns) == 0 && s.Duration() >= lasting {
			reason := cmp.Or(c.Reason, spec.Type+"="+string(c.Status))
			t.add(result.ObstacleOperator, o.Name, rankOperatorUnwell, s.Period, reason, saying(what, c.Message))
		}
	}
}

// findSilent names an operator of the release that does not say whether it is healthy, which
// the cluster-version operator waits for as it does for bad news. A new one has its turn to.
func (t *finder) findSilent(o *timeline.Operator) {
	known := o.Last != nil && t.Sight.Shows(sight.WholeStatus) && !t.Sight.BlindAt(recording.KindOperator, t.To)
	if u := t.UnderWay(); !known || !o.Payload || t.Installed.IsZero() || u != nil && !o.Last.Created.Before(u.Opened) {
		return
	}
	for _, spec := range []sight.Condition{sight.Unavailable, sight.Degraded} {
		if spec.Of(o.Last).Status == "" {
			message := "has no " + spec.Type + " condition"
			t.add(result.ObstacleOperator, o.Name, rankOperatorUnwell, t.since(t.To), "NotReported", message)
			return
		}
	}
}

// findOverdue adds the turns that were surely longer than their limit.
func (t *finder) findOverdue(o *timeline.Operator) {
	for _, turn := range o.Turns {
		limit, running := t.turnLimit(o.Name), turn.State == result.TurnRunning
		if turn.Shortest <= limit || turn.State == result.TurnLeftBehind {
			continue
		}
		what := "took over " + text.Duration(limit) + " to update to " + cmp.Or(turn.Upgrade.ToVersion, "the new release")
		if running {
			what = notDone(o, limit)
		}
		end := sight.Earlier(turn.End, sight.Later(turn.StillRunning, turn.Earliest))
		when := sight.Period{Span: sight.Span{From: end.Add(-turn.Shortest), To: end}, Open: running}
		t.add(result.ObstacleOperator, o.Name, rankOperatorOverdue, when, "Overdue", what)
	}
}

// progressMessage is what the operator last said that it was doing, or "".
func progressMessage(o *timeline.Operator) string {
	if o.Last == nil || o.Last.Progressing.Status != recording.True {
		return ""
	}
	return o.Last.Progressing.Message
}

// findStalled names an awaited operator that has been Progressing for longer than its limit, since
// the earlier stages were through. Unlike findOverdue, it needs no sight of the turn's start.
func (t *finder) findStalled(o *timeline.Operator, u *timeline.Upgrade) {
	c, limit, turn := o.Last.Progressing, t.turnLimit(o.Name), o.TurnIn(u)
	if c.Status != recording.True || c.Since.IsZero() || !turn.SurelyCame() || turn.Shortest > limit {
		return
	}
	since, seen := sight.Later(c.Since, t.lastMoved(u, o.Stage)), t.lastSeen(recording.KindOperator)
	// A stalled upgrade leaves the ClusterVersion quiet. Without it, only the operators show a change of target.
	if lost := t.lastSeen(recording.KindClusterVersion); t.Sight.MovedOnAfter(lost) {
		seen = sight.Earlier(seen, lost)
	}
	if seen.Sub(since) > limit {
		t.add(result.ObstacleOperator, o.Name, rankOperatorOverdue, t.since(since), "Overdue", notDone(o, limit))
	}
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

// findTroubledPods names, for each operator that is unwell or awaited, the most telling pod of its own.
func (t *finder) findTroubledPods() {
	for _, s := range t.states {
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
			what := "of operator " + s.name + " " + fault.what + onNode(pod.Node)
			if pod.Restarts > 0 {
				what = saying(what+", with "+text.Count(pod.Restarts, "restart"), pod.LastTermination)
			}
			when := sight.Period{Span: pod.Span, Open: s.Open}
			cause := t.add(result.ObstaclePod, pod.Namespace+"/"+pod.Name, rankPod, when, pod.Reason, what)
			cause.aside, cause.explains, cause.node, cause.hint = s.aside, []string{s.id()}, pod.Node, s.name
			break
		}
	}
}

// settledLoop is how many restarts show, in one look, that a pod will not come right by itself.
const settledLoop = 5

// accountsFor reports whether a pod is the operator's, and was in trouble while that was.
// Any rollout has pods that wait or crash for a moment.
func (t *finder) accountsFor(pod *timeline.PodTrouble, s *badState) bool {
	if pod.NonCritical || !slices.Contains(t.Operator(s.name).Namespaces, pod.Namespace) {
		return false
	}
	if !s.Open {
		return !pod.Open && pod.Intersect(s.Span).Duration() > s.Duration()/2
	}
	return pod.Open && (s.rank != rankAwaited || pod.Duration() >= lasting || pod.Restarts >= settledLoop)
}
