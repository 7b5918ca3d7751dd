package scenario

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Topology sets the Infrastructure.
func (s *Scenario) Topology(controlPlane, infrastructure, platform string) *Scenario {
	return s.Add(recording.Event{Type: recording.Changed, Infrastructure: &recording.Infrastructure{
		Meta:                   recording.Meta{Name: "cluster"},
		ControlPlaneTopology:   controlPlane,
		InfrastructureTopology: infrastructure,
		Platform:               platform,
	}})
}

// EditNode changes a node in one write.
func (s *Scenario) EditNode(name string, change func(*recording.Node)) *Scenario {
	n := s.nodes[name]
	change(&n)
	s.nodes[name] = n
	return s.Add(recording.Event{Type: recording.Changed, Node: &n})
}

// AddNode creates a worker that is not yet Ready.
func (s *Scenario) AddNode(name string) *Scenario {
	s.nodes[name] = recording.Node{
		Meta:         recording.Meta{Name: name, UID: s.now.String(), Created: s.now},
		BootID:       "first",
		Architecture: "amd64",
	}
	return s.NodeReady(name, false)
}

// DeleteNode deletes a node.
func (s *Scenario) DeleteNode(name string) *Scenario {
	return s.Add(recording.Event{Type: recording.Deleted, Node: &recording.Node{Meta: s.nodes[name].Meta}})
}

// NodeReady sets a node's Ready condition.
func (s *Scenario) NodeReady(name string, ready bool) *Scenario {
	return s.EditNode(name, func(n *recording.Node) { s.set(&n.Ready, statusOf(ready), "", "") })
}

// Drain cordons a node, with a new configuration pending.
func (s *Scenario) Drain(name string) *Scenario {
	return s.EditNode(name, func(n *recording.Node) {
		n.Cordoned, n.Draining, n.ConfigState, n.DesiredConfig = true, true, "Working", s.now.String()
	})
}

// Reboot takes a node down, and brings it back updated after a while.
func (s *Scenario) Reboot(name, lasting string) *Scenario {
	s.later = append(s.later, step{s.now.Add(duration(lasting)), func() {
		s.EditNode(name, func(n *recording.Node) {
			n.BootID, n.Cordoned, n.ConfigState, n.CurrentConfig = s.now.String(), false, "Done", n.DesiredConfig
			s.set(&n.Ready, recording.True, "", "")
		})
	}})
	return s.EditNode(name, func(n *recording.Node) {
		n.Draining = false
		s.set(&n.Ready, recording.Unknown, "", "")
	})
}

// EditPool changes a pool in one write, creating it if need be.
func (s *Scenario) EditPool(name string, change func(*recording.Pool)) *Scenario {
	p := s.pools[name]
	p.Name = name
	change(&p)
	s.pools[name] = p
	return s.Add(recording.Event{Type: recording.Changed, Pool: &p})
}

// PoolUpdated sets a pool's Updated condition.
func (s *Scenario) PoolUpdated(name string, updated bool) *Scenario {
	return s.EditPool(name, func(p *recording.Pool) { s.set(&p.Updated, statusOf(updated), "", "") })
}

// PoolPaused pauses or unpauses a pool.
func (s *Scenario) PoolPaused(name string, paused bool) *Scenario {
	return s.EditPool(name, func(p *recording.Pool) { p.Paused = paused })
}
