package simulator

import (
	"fmt"
	"time"
)

// poolLag is how long machine-config's node controller lets changes gather before it acts on them.
const poolLag = 5 * time.Second

// installPool makes a pool. A hosted cluster has one too, but outside the cluster, so it is never written.
func (s *script) installPool(role, config string, machines int) {
	p := &pool{
		meta:       s.newMeta(kindPool, role, installed),
		paused:     role == worker && s.pausedWorkers,
		generation: 2, observedGeneration: 2,
		wanted: config, reached: config,
		machines: machines, updatedMachines: machines, readyMachines: machines,
	}
	p.updated.set(installed, isTrue, "", "All nodes are updated with MachineConfig "+config)
	p.updating.set(installed, isFalse, "", "")
	s.pools = append(s.pools, p)
	if p.paused {
		s.tell(0, "the worker pool is paused")
		s.suspect("pool", role)
	}
	s.store.at(installed, func() { s.putPool(added, p) })
}

func (s *script) putPool(v verb, p *pool) {
	if !s.hosted {
		s.store.put(v, *p)
	}
}

func (s *script) poolOf(role string) *pool {
	if role == master {
		return s.pools[0]
	}
	return s.pools[len(s.pools)-1]
}

// changePool edits a pool's spec. Its status says what it said before, for some seconds more.
func (s *script) changePool(role string, at moment, edit func(*pool)) {
	s.store.at(at, func() {
		p := s.poolOf(role)
		edit(p)
		p.generation++
		s.putPool(modified, p)
		s.resyncPool(role)
	})
}

// render gives a pool new work.
func (s *script) render(role string, at moment) {
	config := s.newConfig(role)
	s.workersPending = s.workersPending || role == worker
	s.changePool(role, at, func(p *pool) { p.wanted = config })
}

func (s *script) resyncPool(role string) {
	if s.resyncing[role] {
		return
	}
	s.resyncing[role] = true
	s.store.at(s.store.now+poolLag, func() {
		s.resyncing[role] = false
		s.syncPool(s.poolOf(role))
	})
}

// syncPool counts a pool's nodes. It is Updated only if every one is updated, Ready and schedulable.
func (s *script) syncPool(p *pool) {
	before, now := *p, s.store.now
	p.observedGeneration = p.generation
	p.machines, p.updatedMachines, p.readyMachines = 0, 0, 0
	for _, m := range s.machinesOf(p.name) {
		if m.created > now {
			continue
		}
		p.machines++
		if m.state != "Done" || m.currentConfig != p.wanted {
			continue
		}
		p.updatedMachines++
		if m.ready.status == isTrue && !m.cordoned {
			p.readyMachines++
		}
	}
	switch {
	case p.readyMachines == p.machines:
		p.reached = p.wanted
		p.updated.set(now, isTrue, "", "All nodes are updated with MachineConfig "+p.wanted)
		p.updating.set(now, isFalse, "", "")
	case p.paused:
		p.updated.set(now, isFalse, "", "")
		p.updating.set(now, isFalse, "", "Pool is paused; will not update to MachineConfig "+p.wanted)
	default:
		p.updated.set(now, isFalse, "", "")
		p.updating.set(now, isTrue, "", "All nodes are updating to MachineConfig "+p.wanted)
	}
	if *p != before {
		s.putPool(modified, p)
	}
}

// countUpdated has machine-config count each pool's updated nodes in status.extension, which changes no condition.
// Operators are never silent through reboots, so in a hosted cluster network stands in for it.
func (s *script) countUpdated(at moment) {
	name := machineConfig
	if s.hosted {
		name = "network"
	}
	a := s.actorNamed(name)
	s.change(a, at, func() {
		a.extension = map[string]string{}
		for _, p := range s.pools {
			a.extension[p.name] = fmt.Sprintf("%d (ready %d) out of %d nodes are updating to latest configuration %s",
				p.updatedMachines, p.readyMachines, p.machines, p.wanted)
		}
	})
}
