package obstacle

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// onControlPlane are the operators that run nothing on workers.
var onControlPlane = []string{"config-operator", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// mostlyOnControlPlane adds those whose own operands run there, though they may need a route.
var mostlyOnControlPlane = append([]string{
	"authentication", "console", "openshift-apiserver", "openshift-controller-manager",
}, onControlPlane...)

// statesAtEnd is badStates, with the open ones told apart by how they bear on the upgrade under way.
func (t *finder) statesAtEnd() []badState {
	states, u := t.badStates(), t.UnderWay()
	if u == nil {
		return states
	}
	blamed := t.blamedOperators()
	for i := range states {
		s := &states[i]
		if s.open {
			s.blamed = s.kind == result.ObstacleOperator && slices.Contains(blamed, s.name)
			s.aside = t.isAside(s, u)
		}
	}
	return states
}

// blamedOperators returns the words of ClusterVersion's Failing message, which lists
// in many forms the operators that it cannot get past.
func (t *finder) blamedOperators() []string {
	if t.Version == nil || !isFailing(t.Version) {
		return nil
	}
	return wordsOf(t.Version.Failing.Message)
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
		return slices.ContainsFunc(t.Nodes, func(n *timeline.Node) bool { return n.Name == s.name && t.isAsideNode(n, u) })
	default: // A pod or a budget is named only for a drain that it holds up.
		return false
	}
}

// isAsideNode reports whether neither a node's pool nor an awaited operator needs it.
func (t *finder) isAsideNode(n *timeline.Node, u *timeline.Upgrade) bool {
	if !u.Completed.IsZero() {
		resting := func(p *timeline.Pool) bool { return p.Name == n.Pool && !sight.HoldsUp(p.Last()) }
		return slices.ContainsFunc(t.Pools, resting)
	}
	awaited := t.AwaitedOperators(u)
	mayUseWorkers := func(o *timeline.Operator) bool { return !slices.Contains(onControlPlane, o.Name) }
	return !n.ControlPlane && len(awaited) > 0 && !slices.ContainsFunc(awaited, mayUseWorkers)
}
