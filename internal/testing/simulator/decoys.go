package simulator

import (
	"slices"
	"time"
)

// plantDecoys adds what real upgrades do that looks like a fault, and is none.
func (s *script) plantDecoys() {
	if s.percent(8) {
		s.recreate(s.within(pick(s.dice, s.windows...)), false)
	}
	if s.percent(15) {
		to := s.between(margin, s.hops[0].opened-margin)
		s.tryOutage(span{to - s.outageLength(), to}, false)
	}
	if !s.stalled && s.percent(20) {
		from := s.between(s.lastWindow().to+upgradeSettle+2*margin, s.end-2*time.Minute)
		s.tryOutage(span{from, from + s.between(time.Second, time.Minute)}, false)
	}
	if s.percent(6) {
		s.plantPasserBy(s.within(pick(s.dice, s.windows...)))
	}
	for _, h := range s.hops {
		if s.percent(35) {
			s.plantEarlyProgressing(h)
		}
		if t := h.turnOf(machineConfig); t != nil && s.percent(50) {
			s.plantRebootFlip(h, t)
		}
	}
	for _, j := range s.joins {
		if !s.hosted && j.phase != duringReboots && s.percent(35) {
			s.plantRevision(j)
		}
	}
	for _, down := range s.away {
		for range s.IntN(4) {
			from := pick(s.dice, down.from-s.between(time.Second, margin), down.to+s.between(time.Second, margin))
			s.tryOutage(s.clearing(from, down.to-from+s.between(2*margin, 3*time.Minute)), true)
		}
	}
}

// plantRebootFlip has an operator go Progressing once machine-config's turn has begun, which breaks no blocking
// rule. Often that is in the first reboots, minutes after its own rollout.
func (s *script) plantRebootFlip(h *hop, t *turn) {
	from := s.between(t.start+2*time.Minute, pick(s.dice, t.start+4*time.Minute, h.finished)-margin)
	if a := s.flip(span{from, from + s.between(2*time.Second, 40*time.Second)}); a != nil {
		s.tell(from, "decoy: %s goes Progressing while nodes reboot", a.name)
	}
}

// plantRevision has a static-pod operator roll out a revision while a worker joins, which cannot be its cause.
func (s *script) plantRevision(j join) {
	a, from := s.actorNamed(pick(s.dice, "etcd", "kube-apiserver")), s.between(j.from+margin/2, j.to-margin)
	if s.tryProgress(a, span{from, from + s.between(margin, 3*time.Minute)}, "NodeInstaller") {
		s.tell(from, "decoy: %s goes Progressing for NodeInstaller while a worker joins", a.name)
	}
}

// plantEarlyProgressing has an operator go Progressing long before its turn, for a while or until that is over.
func (s *script) plantEarlyProgressing(h *hop) {
	t := h.turnOf(pick(s.dice, "console", "network"))
	if t == nil || t.stage-h.opened < time.Minute {
		return
	}
	from := s.between(h.opened+margin, t.stage-3*margin)
	during := span{from, pick(s.dice, from+margin, t.done)}
	a := t.actor
	joining := slices.ContainsFunc(s.joins, func(j join) bool { return j.padded().overlaps(during) })
	if joining || slices.ContainsFunc(a.recreated, during.overlaps) || slices.ContainsFunc(a.flips, during.overlaps) {
		return
	}
	s.tell(from, "decoy: %s goes Progressing before its turn, until %s", a.name, s.clock(during.to))
	s.progress(a, during, "SyncLoopRefresh")
}

// plantPasserBy makes and deletes a ClusterOperator that never reports, as conformance tests do.
func (s *script) plantPasserBy(at moment) {
	dummy := operator{meta: s.newMeta(kindOperator, "test-instance", at)}
	s.tell(at, "decoy: %s is made and deleted", dummy.name)
	s.store.at(at, func() { s.store.put(added, dummy) })
	s.store.at(at+s.between(100*time.Millisecond, 5*time.Second), func() { s.store.put(deleted, dummy) })
}
