package simulator

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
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
	// maskedOutage goes on after its condition is removed or its operator is deleted.
	maskedOutage
	// flapping is several short spells of Degraded.
	flapping
	// recreatedUnwell is an operator whose object is made again, and is unavailable at first.
	recreatedUnwell
	// The flips are Progressing for a new worker.
	flipBefore
	flipDuring
	flipAfter
)

func (s *script) chooseFaults() {
	if s.single && s.percent(30) {
		s.faults = append(s.faults, pick(s.dice, lastingOutage, maskedOutage))
	}
	if s.percent(48) {
		return
	}
	for range pick(s.dice, 1, 1, 1, 2, 3) {
		s.faults = append(s.faults, pick(s.dice, overrun, overrun, overrun, holdingOutage, outage, outage, outage,
			lateOutage, lateOutage, earlyOutage, lastingOutage, maskedOutage, flapping, recreatedUnwell,
			flipBefore, flipDuring, flipAfter))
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

func (s *script) violate(c Case, during span, proof Proof) {
	s.Violations = append(s.Violations, Violation{c, during, proof})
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
	latest := s.end - margin
	if window.from+margin/2 > min(window.to, latest) {
		return // The window has no room for one.
	}
	from := s.between(window.from+margin/2, min(window.to, latest))
	afterCompleted := from
	if !last.stuck {
		afterCompleted = s.between(last.ended+margin/2, min(last.finished+upgradeSettle-margin, latest))
	}
	opened := s.hops[0].opened
	early := span{s.between(-time.Minute, opened-2*margin), opened + s.between(margin, time.Minute)}
	switch {
	case f == outage:
		s.tryOutage(s.clearing(from, s.outageLength()), true)
	case f == lateOutage:
		s.tryOutage(s.clearing(afterCompleted, s.outageLength()), true)
	case f == lastingOutage:
		s.tryOutage(span{afterCompleted, never}, true)
	case f == earlyOutage:
		s.tryOutage(early, true)
	case f == maskedOutage && !s.single && s.percent(50):
		s.maskOutage(early, s.between(max(early.from, 0)+time.Second, opened-margin))
	case f == maskedOutage && !s.stalled:
		s.maskOutage(span{afterCompleted, never}, afterCompleted+s.between(time.Second, time.Minute))
	case f == flapping && !s.single:
		s.flap(span{from, min(window.to, latest)})
	case f == recreatedUnwell:
		s.recreate(from, true)
	}
}

// clearing returns an outage's stretch. On a single node it ends in time to be exempt.
func (s *script) clearing(from moment, length time.Duration) span {
	during := span{from, from + length}
	for _, w := range s.windows {
		if deadline := w.to + upgradeSettle + singleNodeGrace - time.Minute; s.single && from < deadline-time.Minute {
			during.to = min(during.to, deadline)
		}
	}
	// A recovery could not be written while the API server is away.
	for _, down := range s.away {
		if from < down.from && down.holds(during.to) {
			during.to = down.from - time.Millisecond
		}
	}
	return during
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

// ailment is one way for an operator to be unwell.
type ailment struct {
	Case
	*condition
	bad, good recording.Status
}

func (s *script) chooseAilment(a *actor) ailment {
	if s.percent(50) {
		return ailment{Case{"degraded", a.name}, &a.degraded, pick(s.dice, isTrue, isTrue, isTrue, isUnknown), isFalse}
	}
	return ailment{Case{"available", a.name}, &a.available, pick(s.dice, isFalse, isFalse, isFalse, isUnknown), isTrue}
}

// sicken has an operator report an ailment, and then its recovery.
func (s *script) sicken(a *actor, ill ailment, during span) {
	s.change(a, during.from, func() { ill.set(s.store.now, ill.bad, "Operand_NoPods", "No pod is ready") })
	s.change(a, during.to, func() { ill.set(s.store.now, ill.good, "AsExpected", "") })
	s.outages = append(s.outages, during)
	a.busy = append(a.busy, during.padded())
	if ill.bad == isUnknown {
		s.tell(during.from, "%s: the condition is Unknown", ill.Case)
	}
}

// plantOutage makes an operator unavailable or Degraded, in a window if it counts, and else as a decoy.
func (s *script) plantOutage(a *actor, during span, counts bool) {
	ill := s.chooseAilment(a)
	s.sicken(a, ill, during)
	s.starveOperator(a, during)
	if until := min(during.to, during.from+8*time.Minute); until-during.from > 5*time.Second && s.percent(30) {
		s.change(a, s.between(during.from+time.Second, until-time.Second), func() {
			ill.set(s.store.now, ill.bad, "Operand_NoPods::Route_Down", "The route does not answer")
		})
	}
	if counts {
		s.countOutage(ill.Case, during)
		return
	}
	s.decoys = append(s.decoys, Violation{Case: ill.Case, span: during})
	s.tell(during.from, "decoy: %s outside every window, until %s", ill.Case, s.clock(during.to))
}

// countOutage notes an outage in a window. It is a violation, unless it is a single node's and clears.
func (s *script) countOutage(c Case, during span) {
	if s.single && during.to != never {
		s.exempt = append(s.exempt, Violation{Case: c, span: during})
		s.tell(during.from, "decoy: %s on a single node, which clears at %s", c, s.clock(during.to))
		return
	}
	s.violate(c, span{max(during.from, s.hops[0].opened), during.to}, Certain)
}

// maskOutage plants an outage that is no longer reported from some moment on.
func (s *script) maskOutage(during span, masked moment) {
	a := s.idleActor(during)
	if a == nil {
		return
	}
	ill := s.chooseAilment(a)
	s.sicken(a, ill, during)
	s.violate(ill.Case, span{max(during.from, s.hops[0].opened), during.to}, Unproven)
	s.vanished = append(s.vanished, a.name)
	countsNodes := a.name == machineConfig || a.name == "network"
	if during.to != never || countsNodes || !s.isQuiet(a, during) || s.percent(30) {
		s.tell(masked, "%s: the condition is removed", ill.Case)
		s.change(a, masked, func() { *ill.condition = condition{} })
		return
	}
	s.tell(masked, "%s is deleted for good", a.name)
	s.deleteOperator(a, masked)
	a.recreated = append(a.recreated, during)
	for _, rule := range []string{"available", "degraded"} {
		s.violate(Case{rule, a.name}, span{masked, never}, Borderline)
	}
}

// flap makes an operator Degraded two to four times, if they fit.
func (s *script) flap(room span) {
	times, pause := 2+s.IntN(3), pick(s.dice, 20*time.Second, 2*time.Minute, 6*time.Minute)
	during := span{room.from, room.from + time.Duration(times)*pause}
	if during.to > room.to {
		return
	}
	a := s.idleActor(during)
	for at := during.from; a != nil && at < during.to; at += pause {
		spell := span{at, at + s.between(time.Second, margin)}
		ill := ailment{Case{"degraded", a.name}, &a.degraded, isTrue, isFalse}
		s.sicken(a, ill, spell)
		s.countOutage(ill.Case, spell)
	}
}

func (s *script) deleteOperator(a *actor, at moment) {
	s.store.at(at, func() {
		a.gone = true
		s.store.put(deleted, a.operator)
	})
}

// recreate deletes an operator's object outside its turns. It comes back bare, and is filled in seconds later.
func (s *script) recreate(at moment, unwell bool) {
	back := at + s.between(200*time.Millisecond, 3*time.Second)
	filled := back + s.between(200*time.Millisecond, 3*time.Second)
	well := filled + s.between(2*time.Second, time.Minute)
	during := span{at, well}
	a := s.idleActor(during)
	if a == nil || !s.isQuiet(a, during) || !s.inWindow(during) || well > s.end || s.isAway(during) {
		return
	}
	s.tell(at, "%s is deleted and made again", a.name)
	var before operator
	uid := s.uid()
	s.vanished = append(s.vanished, a.name)
	s.suspect("operator", a.name)
	s.deleteOperator(a, at)
	s.store.at(back, func() {
		before, a.gone = a.operator, false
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
		s.countOutage(Case{"available", a.name}, span{filled, well})
	}
}

func (r *Run) isAway(during span) bool { return slices.ContainsFunc(r.away, during.overlaps) }

func (r *Run) inWindow(during span) bool {
	return slices.ContainsFunc(r.windows, func(w span) bool { return w.holds(during.from) && w.holds(during.to) })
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
	a := s.actorNamed(pick(s.dice, "dns", "network"))
	if !s.tryProgress(a, during, "Reconciling") {
		return nil
	}
	return a
}

// tryProgress has an operator go Progressing, if it has nothing else to do.
func (s *script) tryProgress(a *actor, during span, reason string) bool {
	if !s.isQuiet(a, during) || s.isAway(during) || during.from > s.end-margin {
		return false
	}
	a.flips = append(a.flips, during.padded())
	s.progress(a, during, reason)
	return true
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
		s.violate(Case{"scale-up", a.name}, during, Certain)
	}
}
