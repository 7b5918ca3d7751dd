package timeline

import (
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// masterPool is the only pool that the cluster-version operator waits for.
const masterPool = "master"

// onControlPlane are the operators that run nothing on workers.
var onControlPlane = []string{"config-operator", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// statesAtEnd is badStates, with the open ones told apart by how they bear on the upgrade under way.
func (t *Timeline) statesAtEnd() []badState {
	states, u := t.badStates(), t.underWay()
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
func (t *Timeline) blamedOperators() []string {
	if t.Version == nil || !isFailing(t.Version) {
		return nil
	}
	return strings.Fields(strings.NewReplacer(",", " ", `\n`, " ").Replace(t.Version.Failing.Message))
}

// isAside reports whether the upgrade is known not to be waiting for an open state.
func (t *Timeline) isAside(s *badState, u *Upgrade) bool {
	completed := !u.Completed.IsZero()
	switch s.kind {
	case result.ObstacleRelease:
		// When another release is refused, work on the accepted one goes on.
		another := s.apart && s.name != u.ToVersion && s.name != "unknown"
		return completed || another || s.rank == rankEarlierRelease
	case result.ObstacleManifest:
		return completed
	case result.ObstacleOperator:
		return completed || !s.blamed && t.isQueued(s.name, u)
	case result.ObstaclePool:
		return s.reason == pausedReason && (completed || s.name != masterPool || t.isQueued(MachineConfig, u))
	case result.ObstacleNode:
		return slices.ContainsFunc(t.Nodes, func(n *Node) bool { return n.Name == s.name && t.isAsideNode(n, u) })
	default: // A pod or a budget is named only for a drain that it holds up.
		return false
	}
}

// isQueued reports whether an operator's turn has yet to come.
func (t *Timeline) isQueued(operator string, u *Upgrade) bool {
	i := slices.IndexFunc(t.Operators, func(o *Operator) bool { return o.Name == operator })
	if i < 0 {
		return false
	}
	turn := t.Operators[i].TurnIn(u)
	return turn != nil && turn.State == Waiting
}

// isAsideNode reports whether neither a node's pool nor an awaited operator needs it.
func (t *Timeline) isAsideNode(n *Node, u *Upgrade) bool {
	if !u.Completed.IsZero() {
		resting := func(p *Pool) bool { return p.Name == n.Pool && !holdsUp(p.history.last()) }
		return slices.ContainsFunc(t.Pools, resting)
	}
	awaited := t.AwaitedOperators(u)
	mayUseWorkers := func(o *Operator) bool { return !slices.Contains(onControlPlane, o.Name) }
	return !n.ControlPlane && len(awaited) > 0 && !slices.ContainsFunc(awaited, mayUseWorkers)
}
