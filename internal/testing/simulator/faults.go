package simulator

import (
	"slices"
	"time"
)

// fault is a way to break a blocking rule. Those that shape a hop are taken
// while it is planned, and the rest are planted in it afterwards.
type fault int

const (
	overrun fault = iota
	// holdingOutage outlasts the operator's own turn, and so holds up the next stage.
	holdingOutage
	outage
	// lateOutage begins after Completed, while workers reboot or the window settles.
	lateOutage
	// earlyOutage begins before the window opens, and lastingOutage never clears.
	earlyOutage
	lastingOutage
	// recreatedUnwell is an operator whose object is made again, and is unavailable at first.
	recreatedUnwell
	// The flips are Progressing for a new worker.
	flipBefore
	flipDuring
	flipAfter
)

func (s *script) chooseFaults() {
	if s.percent(46) {
		return
	}
	for range pick(s.dice, 1, 1, 1, 2, 3) {
		s.faults = append(s.faults, pick(s.dice, overrun, overrun, overrun, holdingOutage, outage, outage, outage,
			lateOutage, lateOutage, earlyOutage, lastingOutage, recreatedUnwell, flipBefore, flipDuring, flipAfter))
	}
}

func (s *script) wants(f fault) bool { return slices.Contains(s.faults, f) }

// take reports whether a fault is still to be planted, and crosses it off.
func (s *script) take(f fault) bool {
	i := slices.Index(s.faults, f)
	if i >= 0 {
		s.faults = slices.Delete(s.faults, i, i+1)
	}
	return i >= 0
}

func (s *script) violate(c Case, during span) {
	s.Violations = append(s.Violations, Violation{c, during})
	s.tell(during.from, "VIOLATION: %s, until %s", c, s.clock(during.to))
}

// plantFaults plants the faults that are left, and decoys that look like them. One that finds no room is dropped.
func (s *script) plantFaults() {
	for _, j := range s.joins {
		s.plantFlip(j)
	}
	for _, f := range s.faults {
		s.plantWindowFault(f)
	}
	s.plantDecoys()
}

func (s *script) outageLength() time.Duration {
	return s.between(300*time.Millisecond, pick(s.dice, 3*time.Second, 40*time.Second, 8*time.Minute))
}

func (s *script) plantWindowFault(f fault) {
	window, last := pick(s.dice, s.windows...), s.hops[len(s.hops)-1]
	from := s.between(window.from+margin/2, window.to)
	afterCompleted := s.between(last.ended+margin/2, last.finished+upgradeSettle-margin)
	switch f {
	case outage:
		s.tryOutage(span{from, from + s.outageLength()}, true)
	case lateOutage:
		s.tryOutage(span{afterCompleted, afterCompleted + s.outageLength()}, true)
	case lastingOutage:
		s.tryOutage(span{afterCompleted, s.end + time.Minute}, true)
	case earlyOutage:
		opened := s.hops[0].opened
		s.tryOutage(span{s.between(-time.Minute, opened-margin), opened + s.between(margin, time.Minute)}, true)
	case recreatedUnwell:
		s.recreate(from, true)
	default:
		return // The run had no place for it.
	}
}

// idleActor returns an operator with nothing planned in a stretch, which is then taken; or nil.
func (s *script) idleActor(during span) *actor {
	for _, i := range s.Perm(len(s.actors)) {
		a := s.actors[i]
		if !a.leftover && !s.isStandIn(a) && !slices.ContainsFunc(a.busy, during.overlaps) {
			a.busy = append(a.busy, during.padded())
			return a
		}
	}
	return nil
}

func (s *script) tryOutage(during span, counts bool) {
	a := s.idleActor(during)
	if a != nil {
		s.plantOutage(a, during, counts)
	}
}

// plantOutage makes an operator unavailable or Degraded. It is a violation if it counts, and else a decoy.
func (s *script) plantOutage(a *actor, during span, counts bool) {
	rule, c, bad, good := "available", &a.available, pick(s.dice, isFalse, isFalse, isFalse, isUnknown), isTrue
	if s.percent(50) {
		rule, c, bad, good = "degraded", &a.degraded, isTrue, isFalse
	}
	s.change(a, during.from, func() { c.set(during.from, bad, "Operand_NoPods", "No pod is ready") })
	if during.to-during.from > 5*time.Second && s.percent(30) {
		at := s.between(during.from+time.Second, during.to-time.Second)
		s.change(a, at, func() { c.set(at, bad, "Operand_NoPods::Route_Down", "The route does not answer") })
	}
	s.change(a, during.to, func() { c.set(during.to, good, "AsExpected", "") })
	s.outages = append(s.outages, during)
	a.busy = append(a.busy, during.padded())
	if counts {
		s.violate(Case{rule, a.name}, span{max(during.from, s.hops[0].opened), during.to})
		return
	}
	s.decoys = append(s.decoys, Violation{Case{rule, a.name}, during})
	s.tell(during.from, "decoy: %s %s outside every window, until %s", rule, a.name, s.clock(during.to))
}

// recreate deletes an operator's object outside its turns. It comes back bare, and is filled in seconds later.
func (s *script) recreate(at moment, unwell bool) {
	back := at + s.between(200*time.Millisecond, 3*time.Second)
	filled := back + s.between(200*time.Millisecond, 3*time.Second)
	well := filled + s.between(2*time.Second, time.Minute)
	during := span{at, well}
	a := s.idleActor(during)
	if a == nil || !s.isQuiet(a, during) || !s.inWindow(during) {
		return
	}
	s.tell(at, "%s is deleted and made again", a.name)
	var before operator
	uid := s.uid()
	s.store.at(at, func() {
		before = a.operator
		s.store.put(deleted, before)
	})
	s.store.at(back, func() {
		a.operator = operator{meta: meta{kindOperator, a.name, uid, back}, payload: true}
		s.store.put(added, a.operator)
	})
	s.change(a, filled, func() {
		a.versions = before.versions
		a.reportHealthy(filled)
		if unwell {
			a.available.set(filled, isFalse, "Deploying", "Waiting for Deployment")
		}
	})
	a.recreated = append(a.recreated, during.padded())
	if unwell {
		s.change(a, well, func() { a.available.set(well, isTrue, "AsExpected", "") })
		s.outages = append(s.outages, span{filled, well})
		s.violate(Case{"available", a.name}, span{filled, well})
	}
}

func (s *script) inWindow(during span) bool {
	return slices.ContainsFunc(s.windows, func(w span) bool { return w.holds(during.from) && w.holds(during.to) })
}

// isQuiet reports whether an operator has no turn, rollout or recreation in a stretch.
func (s *script) isQuiet(a *actor, during span) bool {
	if slices.ContainsFunc(a.recreated, during.overlaps) || slices.ContainsFunc(a.flips, during.overlaps) {
		return false
	}
	for i, h := range s.hops {
		t := h.turnOf(a.name)
		if t == nil {
			continue
		}
		rollout := span{t.stage, t.released + 2*time.Minute}
		if h.superseded && t.done == h.ended {
			rollout.to = s.hops[i+1].ended
		}
		if rollout.padded().overlaps(during) {
			return false
		}
	}
	return true
}

// flip has a DaemonSet's operator go Progressing outside its own rollout, and returns it; or nil.
func (s *script) flip(during span) *actor {
	name := pick(s.dice, "dns", "network")
	a := s.actors[slices.IndexFunc(s.actors, func(a *actor) bool { return a.name == name })]
	if !s.isQuiet(a, during) {
		return nil
	}
	a.flips = append(a.flips, during.padded())
	s.progress(a, during, "Reconciling")
	return a
}

// plantFlip has a DaemonSet's operator go Progressing for a new worker, if that fault is wanted or would not count.
func (s *script) plantFlip(j join) {
	from := s.between(j.from+margin/2, j.to-scaleUpSettle)
	during := span{from, from + s.between(2*time.Second, 50*time.Second)}
	var wanted bool
	switch j.phase {
	case beforeUpgrade:
		wanted = s.take(flipBefore)
	case afterUpgrade:
		wanted = s.take(flipAfter)
	case duringUpgrade:
		// Before these operators' stage, it is neither their rollout nor the reboot phase.
		first := s.hops[0]
		stage := first.ended
		if t := first.turnOf("dns"); t != nil {
			stage = t.stage
		}
		wanted = during.to+margin < stage && s.take(flipDuring)
	case duringReboots:
		a := s.flip(during)
		if a != nil {
			s.tell(from, "decoy: %s goes Progressing for a new worker, in the reboot phase", a.name)
		}
	}
	if !wanted {
		return
	}
	a := s.flip(during)
	if a != nil {
		s.violate(Case{"scale-up", a.name}, during)
	}
}
