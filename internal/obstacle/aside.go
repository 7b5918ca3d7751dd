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
