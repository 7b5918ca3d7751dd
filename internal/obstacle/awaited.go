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

// findAwaited adds the work that an unfinished upgrade was waiting for at the end.
func (t *finder) findAwaited(u *timeline.Upgrade) {
	operators := t.AwaitedOperators(u)
	machineConfig := slices.Contains(operators, t.Operator(sight.MachineConfig))
	for _, p := range t.Pools {
		// Until Completed, only the control plane's pools are waited for.
		waitedFor := !u.Completed.IsZero() || machineConfig && isRequired(p.Last())
		work := p.Stretches(t.lastSeen(recording.KindPool), sight.HoldsUp, nil)
		if n := len(work); waitedFor && n > 0 && work[n-1].Open {
			when := work[n-1].Since(timeline.Updated).Period
			t.add(result.ObstaclePool, p.Name, rankAwaited, when, result.Awaited, "is still updating"+counts(p.Last()))
		}
	}
	what := "is not yet at " + cmp.Or(u.ToVersion, "the new release")
	if u.SameVersion() {
		what = "is not yet at its new image"
	}
	for _, o := range operators {
		since := o.TurnIn(u).Latest
		if t.Sight.Shows(sight.Changes) { // A snapshot does not show when the stage before was through.
			since = cmp.Or(since, o.TurnIn(u).Earliest)
		}
		t.add(result.ObstacleOperator, o.Name, rankAwaited, t.since(since), result.Awaited, saying(what, progressMessage(o)))
	}
	if slices.ContainsFunc(t.states, func(s *badState) bool { return s.Open && !s.aside && !s.apart }) {
		return
	}
	what = "is Completed, and its nodes are still being updated"
	if u.Completed.IsZero() {
		what = saying("is not yet Completed", cmp.Or(t.Version, &clusterVersion{}).Progressing.Message)
	}
	t.add(result.ObstacleRelease, cmp.Or(u.ToVersion, "unknown"), rankAwaited, t.since(u.Opened), result.Awaited, what)
}

// lastMoved is the last sign of progress by the operators before a stage, or else the
// upgrade's start. Only Progressing dates it where the change itself was not seen.
func (t *finder) lastMoved(u *timeline.Upgrade, stage int) time.Time {
	moved := u.Opened
	for _, o := range t.Operators {
		turn := o.TurnIn(u)
		if turn == nil || o.Last == nil || turn.State != result.TurnDone || o.Stage >= stage {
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

// findStandstill names an upgrade in which no operator has finished for longer than any may
// take, if nothing else accounts for that. A worker in trouble does not, by itself.
func (t *finder) findStandstill() {
	u := t.UnderWay()
	dated := u != nil && t.Version != nil && !u.Undated && t.Sight.Shows(sight.WholeStatus)
	accounts := func(s *badState) bool {
		return !s.aside && (s.kind != result.ObstacleNode || t.Node(s.name).ControlPlane)
	}
	if !dated || !u.Completed.IsZero() || slices.ContainsFunc(t.states, accounts) {
		return
	}
	since := t.lastMoved(u, len(t.Stages)+1)
	// Going Progressing is a start only if something let the operator go. Otherwise it is a flap.
	letGo := t.lastLetGo(u)
	for _, o := range t.AwaitedOperators(u) {
		since = sight.Later(since, sight.Earlier(o.Last.Progressing.Since, letGo))
	}
	if t.lastSeen(recording.KindOperator).Sub(since) > t.turnLimit(sight.MachineConfig) {
		message := saying("makes no progress", t.Version.Progressing.Message)
		t.add(result.ObstacleRelease, target(t.Version), rankReleaseFailing, t.since(since), "NoProgress", message)
	}
}

// lastLetGo is the latest that the release, or an operator that is done, may have stopped holding up the rest.
func (t *finder) lastLetGo(u *timeline.Upgrade) time.Time {
	var at time.Time
	if t.Version.Failing.Status == recording.False {
		at = t.Version.Failing.Since
	}
	for _, o := range t.Operators {
		if turn := o.TurnIn(u); turn != nil && o.Last != nil && turn.State == result.TurnDone {
			for _, c := range []recording.Condition{o.Last.Available, o.Last.Degraded, o.Last.Progressing} {
				at = sight.Later(at, c.Since)
			}
		}
	}
	return at
}

// onControlPlane are the operators that run nothing on workers.
var onControlPlane = []string{"config-operator", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// mostlyOnControlPlane adds those whose own operands run there, though they may need a route.
var mostlyOnControlPlane = append([]string{
	"authentication", "console", "openshift-apiserver", "openshift-controller-manager",
}, onControlPlane...)

// setAside tells the open states apart by how they bear on the upgrade under way.
func (t *finder) setAside(u *timeline.Upgrade) {
	var blamed []string // Failing lists in many forms the operators that the upgrade cannot get past.
	if t.Version != nil && isFailing(t.Version) {
		blamed = wordsOf(t.Version.Failing.Message)
	}
	for _, s := range t.states {
		s.blamed = s.Open && s.kind == result.ObstacleOperator && slices.Contains(blamed, s.name)
		s.aside = s.Open && t.isAside(s, u)
	}
}

// isAside reports whether the upgrade is known not to be waiting for an open state.
func (t *finder) isAside(s *badState, u *timeline.Upgrade) bool {
	completed := !u.Completed.IsZero()
	switch s.kind {
	case result.ObstacleRelease:
		// When another release is refused, work on the accepted one goes on.
		another := s.apart && s.name != u.ToVersion && s.name != "unknown"
		return completed || another || s.rank == rankEarlierRelease
	case result.ObstacleManifest:
		return completed
	case result.ObstacleOperator:
		return completed || !s.blamed && t.Queued(s.name, u)
	case result.ObstaclePool:
		unneeded := completed || !isRequired(t.Sight.Pools[s.name].Last()) || t.Queued(sight.MachineConfig, u)
		return unneeded && (s.reason == pausedReason || s.reason == notUpdatedReason)
	case result.ObstacleNode:
		return t.isAsideNode(t.Node(s.name), u)
	default: // A pod or a budget is named only for a drain that it holds up.
		return false
	}
}

// isAsideNode reports whether neither a node's pool nor an awaited operator needs it.
func (t *finder) isAsideNode(n *timeline.Node, u *timeline.Upgrade) bool {
	if !u.Completed.IsZero() {
		pool, known := t.Sight.Pools[n.Pool]
		return known && !sight.HoldsUp(pool.Last())
	}
	awaited := t.AwaitedOperators(u)
	mayUseWorkers := func(o *timeline.Operator) bool { return !slices.Contains(onControlPlane, o.Name) }
	return !n.ControlPlane && len(awaited) > 0 && !slices.ContainsFunc(awaited, mayUseWorkers)
}
