package timeline

import (
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// masterPool is the only pool that the cluster-version operator waits for.
const masterPool = "master"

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
		// Until Completed, any node can keep an operator's pods from rolling out.
		return completed && t.isInRestingPool(s.name)
	}
	return false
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

// isInRestingPool reports whether a node's pool is known, and keeps no upgrade from being finished.
func (t *Timeline) isInRestingPool(node string) bool {
	i := slices.IndexFunc(t.Nodes, func(n *Node) bool { return n.Name == node })
	return i >= 0 && slices.ContainsFunc(t.Pools, func(p *Pool) bool {
		return p.Name == t.Nodes[i].Pool && !holdsUp(p.history.last())
	})
}
