package simulator

import (
	"fmt"
	"slices"
	"time"
)

// nodeHeartbeat is how often a kubelet writes a status that has not changed.
const nodeHeartbeat = 5 * time.Minute

const (
	master = "master"
	worker = "worker"
)

// machine is a node, and what is planned for it.
type machine struct {
	// node is its state while the script plays.
	node
	// joined is when it was first Ready.
	joined moment
}

// update runs from when a node is given a configuration until it has it.
type update struct {
	span
	// cordoned is the last of the signs that its drain has begun.
	cordoned moment
}

// phase says when in a run a worker is added.
type phase int

const (
	beforeUpgrade phase = iota
	duringUpgrade
	duringReboots
	afterUpgrade
)

// join is a new worker's window: from its creation until it has settled.
type join struct {
	span
	phase phase
}

func (s *script) newConfig(role string) string { return "rendered-" + role + "-" + s.digest()[:32] }

func (s *script) installMachines() {
	counts := []struct {
		role  string
		nodes int
	}{{master, 3}, {worker, 2 + s.IntN(2)}}
	if s.hosted {
		counts = counts[1:]
	}
	if s.single {
		counts[0].nodes, counts[1].nodes = 1, 0
	}
	for _, count := range counts {
		config := s.newConfig(count.role)
		for range count.nodes {
			m := s.newMachine(count.role, installed)
			m.becomeReady(installed)
			m.settleOn(config)
			s.store.at(installed, func() { s.store.put(added, m.node) })
		}
		s.installPool(count.role, config, count.nodes)
	}
}

func (s *script) newMachine(role string, created moment) *machine {
	name := fmt.Sprintf("%s-%d", role, len(s.machinesOf(role)))
	m := &machine{joined: created}
	m.node = node{meta: s.newMeta(kindNode, name, created), role: role, bootID: s.uid(), heartbeat: created}
	s.nodes = append(s.nodes, m)
	return m
}

func (s *script) machinesOf(role string) []*machine {
	return slices.DeleteFunc(slices.Clone(s.nodes), func(m *machine) bool { return m.role != role })
}

func (n *node) becomeReady(now moment) {
	n.ready.set(now, isTrue, "KubeletReady", "kubelet is posting ready status")
}

func (n *node) settleOn(config string) {
	n.state, n.currentConfig, n.desiredConfig = "Done", config, config
	n.desiredDrain, n.appliedDrain = "uncordon-"+config, "uncordon-"+config
}

// changeNode writes a node, which its pool notices a little later.
func (s *script) changeNode(m *machine, at moment, edit func()) {
	s.store.at(at, func() {
		edit()
		s.store.put(modified, m.node)
		s.resyncPool(m.role)
	})
}

// addWorker scales up, and returns the new worker's window.
func (s *script) addWorker(at moment, p phase) span {
	m := s.newMachine(worker, at)
	m.joined = at + s.between(40*time.Second, 3*time.Minute)
	s.tell(at, "%s is created, and is Ready at %s", m.name, s.clock(m.joined))
	s.store.at(at, func() {
		m.ready.set(at, isFalse, "KubeletNotReady", "container runtime network not ready")
		s.store.put(added, m.node)
		s.resyncPool(worker)
	})
	s.changeNode(m, s.between(at+margin, m.joined), func() {
		// Only a worker that the upgrade has yet to reach, or never will, is left on the old configuration.
		config := s.poolOf(worker).wanted
		if !s.hosted && (p == duringUpgrade || s.poolOf(worker).paused) {
			config = s.poolOf(worker).reached
		}
		m.settleOn(config)
	})
	s.changeNode(m, m.joined, func() { m.becomeReady(m.joined) })
	window := span{at, m.joined + scaleUpSettle}
	s.joins = append(s.joins, join{window, p})
	return window
}

// planNodeUpdates scripts what a Completed hop does to the nodes, and so closes its window.
func (s *script) planNodeUpdates(h *hop) {
	h.finished = h.ended
	if s.hosted {
		s.planHostedNodes(h)
		return
	}
	t := h.turnOf(machineConfig)
	// Now and then a patch release changes nothing on the nodes.
	if t != nil && (h.move != patch || s.percent(85)) {
		rendered := t.start + s.between(5*time.Second, 30*time.Second)
		s.render(master, rendered)
		s.render(worker, rendered)
		masters := s.machinesOf(master)
		each := ((t.done - margin - rendered - poolLag) / time.Duration(len(masters))).Truncate(time.Millisecond)
		for i, m := range masters {
			from := rendered + poolLag + time.Duration(i)*each
			s.updateNode(m, span{from, from + each - time.Second}, delay{}, false)
		}
		if !s.pausedWorkers && !s.single {
			h.updatesNodes = true
			if h.blocked {
				h.finished = max(h.ended, s.blockDrain(rendered+poolLag)) + s.between(20*time.Minute, 45*time.Minute)
			} else {
				h.finished = max(h.ended, s.updateWorkers(rendered+poolLag, h.last && s.percent(12)))
			}
			if created := rendered + time.Minute; created+4*time.Minute < h.finished && s.percent(12) {
				s.addWorker(created, duringReboots)
			}
		}
	}
	s.finish(span{h.opened, h.finished})
}

// finish ends a window's work.
func (s *script) finish(window span) {
	s.tell(window.to, "the upgrade is finished")
	s.windows = append(s.windows, window)
}

// planHostedNodes updates a hosted cluster's nodes in place, right after its control plane or not at all.
func (s *script) planHostedNodes(h *hop) {
	if s.percent(50) {
		from := h.ended + s.between(margin, upgradeSettle-2*margin)
		s.render(worker, from)
		h.updatesNodes = true
		h.finished = s.updateWorkers(from, false)
	}
	s.finish(span{h.opened, h.finished})
}

// updateHostedNodesLater updates a hosted cluster's nodes long after its control plane, in a window of their own.
func (s *script) updateHostedNodesLater(at moment) {
	s.render(worker, at)
	s.finish(span{at + poolLag, s.updateWorkers(at, false)})
}

func (h *hop) turnOf(name string) *turn {
	for _, t := range h.turns {
		if t.actor.name == name {
			return t
		}
	}
	return nil
}

// updateWorkers takes them one at a time, and returns when the last is done.
func (s *script) updateWorkers(now moment, leaveCordoned bool) moment {
	workers := s.machinesOf(worker)
	slowest := pick(s.dice, 3*time.Minute, 10*time.Minute)
	now = s.cordonWorker(workers[len(workers)-1], now)
	for i, m := range workers {
		from := max(now, m.joined) + s.between(time.Second, poolLag)
		now = from + s.between(90*time.Second, slowest)
		held := s.chooseDelay()
		s.updateNode(m, span{from, now}, held, leaveCordoned && i == len(workers)-1)
		now += held.drain + held.reboot
	}
	return now
}

// blockDrain updates the first worker, and starts a drain of the second that never ends. It returns when that is.
func (s *script) blockDrain(now moment) moment {
	workers := s.machinesOf(worker)
	first := span{now + time.Second, now + s.between(90*time.Second, 5*time.Minute)}
	s.updateNode(workers[0], first, delay{}, false)
	from := first.to + poolLag
	s.tell(from, "%s's drain is blocked for good", workers[1].name)
	s.updateNode(workers[1], span{from, from + 3*time.Minute}, delay{drain: never}, false)
	s.stalled = true
	return from
}

// updateNode drains and reboots a node, in the steps of the machine-config daemon and its controllers.
// Any delay comes on top of the time that it is given.
func (s *script) updateNode(m *machine, during span, held delay, leaveCordoned bool) {
	at := func(percent time.Duration) moment {
		usual := during.from + ((during.to - during.from) * percent / 100).Truncate(time.Millisecond)
		switch {
		case percent >= 85:
			return usual + held.drain + held.reboot
		case percent >= 35:
			return usual + held.drain
		}
		return usual
	}
	step := func(percent time.Duration, edit func()) { s.changeNode(m, at(percent), edit) }
	s.tell(during.from, "%s is updated, until %s", m.name, s.clock(at(100)))
	s.updates = append(s.updates, update{span{at(0), at(100)}, at(5)})
	if m.role == worker {
		s.planDrain(m, span{at(2), at(35)}, held.drain > 0)
	}
	if held.reboot > 0 {
		s.obstruct("node", m.name, span{at(60), at(90)})
		s.chain(span{at(60), at(90)}, "node/"+m.name, "pool/"+m.role)
		s.suspect("pool", m.role)
	}
	// The control plane's nodes share machine-config's turn, however long that is.
	if during.to-during.from > 25*time.Minute {
		s.suspect("node", m.name)
		s.suspect("pool", m.role)
	}
	bootID := s.uid()
	step(0, func() { m.desiredConfig = s.poolOf(m.role).wanted })
	step(2, func() { m.state, m.desiredDrain = "Working", "drain-"+m.desiredConfig })
	step(5, func() { m.cordoned = true })
	step(35, func() { m.appliedDrain = m.desiredDrain })
	if s.single {
		// Nothing is left running to call the node Unknown.
		down := span{max(at(45), at(85)-6*time.Minute), at(85) - time.Second}
		s.away = append(s.away, down)
		s.tell(down.from, "the API server is away, until %s", s.clock(down.to))
	} else {
		step(60, func() {
			m.ready.set(s.store.now, isUnknown, "NodeStatusUnknown", "Kubelet stopped posting node status.")
		})
	}
	step(85, func() {
		m.bootID = bootID
		m.ready.set(s.store.now, isFalse, "KubeletNotReady", "container runtime network not ready")
	})
	step(90, func() {
		m.desiredDrain = "uncordon-" + m.desiredConfig
		m.becomeReady(s.store.now)
	})
	step(96, func() { m.cordoned, m.appliedDrain = false, m.desiredDrain })
	if leaveCordoned {
		s.tell(at(100), "an admin leaves %s cordoned", m.name)
		s.suspect("node", m.name)
		step(98, func() { m.cordoned = true })
	}
	step(100, func() { m.settleOn(m.desiredConfig) })
	s.countUpdated(at(100) + poolLag + s.between(time.Millisecond, 2*time.Second))
}

// unpauseWorkers opens the window again, if the pool has work pending.
func (s *script) unpauseWorkers(at moment) {
	if !s.workersPending {
		return
	}
	s.tell(at, "the worker pool is unpaused")
	s.changePool(worker, at, func(p *pool) { p.paused = false })
	s.finish(span{at, s.updateWorkers(at+poolLag, false)})
}

func (s *script) keepNodesAlive() {
	for _, m := range s.nodes {
		for at := max(m.joined, -nodeHeartbeat) + s.between(0, nodeHeartbeat); at < s.end; at += nodeHeartbeat {
			s.store.at(at, func() {
				if m.ready.status != isUnknown {
					m.heartbeat = s.store.now
					s.store.put(modified, m.node)
				}
			})
		}
	}
}
