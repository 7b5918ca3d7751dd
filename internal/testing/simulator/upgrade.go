package simulator

import (
	"fmt"
	"slices"
	"time"
)

// never is later than any run's end.
const never = 1000 * time.Hour

// move is what a hop does to the cluster's release.
type move string

const (
	minor     move = "minor upgrade"
	patch     move = "patch upgrade"
	multiArch move = "move to multi-arch"
	rollback  move = "rollback"
)

// hop is one entry of ClusterVersion's history.
type hop struct {
	move   move
	target release
	opened moment
	// superseded is set if the next hop cuts this one short.
	superseded bool
	last       bool
	// stuck is set if an operator never reports the release, and blocked if a worker's drain never ends.
	stuck, blocked bool
	// ended is when it was Completed or superseded, and finished when its nodes were through too.
	// What never happens is just after the run's end.
	ended, finished moment
	turns           []*turn
	// updatesNodes is set if workers are updated within its window.
	updatesNodes bool
}

// planUpgrades lays out the run: a quiet start, one or more hops, and a quiet end.
func (s *script) planUpgrades() {
	now := s.between(30*time.Second, 4*time.Minute)
	if s.addsWorker(flipBefore) {
		now = s.addWorker(now, beforeUpgrade).to + s.between(2*margin, 3*time.Minute)
	}
	hops := s.chooseHops()
	last := hops[len(hops)-1]
	last.last = true
	s.chooseStall(last)
	now = s.refuseRelease(hops[0], now)
	for _, h := range hops {
		h.opened = now
		s.hops = append(s.hops, h)
		s.planHop(h)
		now = h.ended
		if !h.superseded {
			now = s.lastWindow().to + s.between(2*margin, 10*time.Minute)
		}
	}
	if s.stalled {
		s.end = last.finished - margin
		s.violate(Case{Rule: "coverage"}, span{last.opened, never}, Unproven)
		return
	}
	if s.pausedWorkers && s.percent(50) {
		s.unpauseWorkers(s.lastWindow().to + upgradeSettle + s.between(time.Minute, 10*time.Minute))
	}
	if s.hosted && !last.updatesNodes && s.percent(30) {
		s.updateHostedNodesLater(s.lastWindow().to + upgradeSettle + s.between(time.Minute, 30*time.Minute))
	}
	now = s.lastWindow().to + upgradeSettle
	if s.addsWorker(flipAfter) {
		// By then every operator's own rollout is over.
		now = s.addWorker(now+rolloutQuiet+s.between(time.Minute, 3*time.Minute), afterUpgrade).to
	}
	if s.single {
		now += singleNodeGrace
	}
	// A stream with no bookmarks shows that time passed only by the nodes' heartbeats.
	s.end = max(now, s.lingersUntil) + nodeHeartbeat + s.between(time.Minute, 4*time.Minute)
}

// addsWorker decides on a scale-up, which the given fault needs.
func (s *script) addsWorker(f fault) bool { return !s.single && (s.percent(10) || s.wants(f)) }

// chooseStall now and then keeps the last hop from ever finishing.
func (s *script) chooseStall(h *hop) {
	if s.single || h.move != minor && h.move != patch {
		return
	}
	roll := s.IntN(100)
	h.stuck, h.blocked = roll < 4, roll >= 96
}

func (s *script) lastWindow() span { return s.windows[len(s.windows)-1] }

func (s *script) chooseHops() []*hop {
	first := s.version.history[0].release
	minorVersion, patchVersion := 20, 8
	next := func(m move) *hop {
		if m == rollback {
			return &hop{move: m, target: first}
		}
		// In a move to multi-arch the version stays, and only the image is new.
		if m == minor {
			minorVersion, patchVersion = minorVersion+1, 1
		}
		if m == patch {
			patchVersion++
		}
		return &hop{move: m, target: s.newRelease(fmt.Sprintf("4.%d.%d", minorVersion, patchVersion))}
	}
	roll := s.IntN(100)
	if roll < 8 && !s.hosted {
		return []*hop{next(multiArch)}
	}
	hops := []*hop{next(pick(s.dice, minor, patch))}
	switch {
	case roll < 20:
		hops[0].superseded = true
		return append(hops, next(patch))
	case roll < 28:
		hops[0].superseded = true
		return append(hops, next(rollback))
	case roll < 40:
		return append(hops, next(pick(s.dice, minor, patch)))
	case roll < 43 && !s.hosted:
		return append(hops, next(multiArch))
	}
	return hops
}

// planHop walks the stages as the cluster-version operator does: each starts when the one before is through.
func (s *script) planHop(h *hop) {
	s.tell(h.opened, "a %s to %s opens", h.move, h.target.version)
	if len(s.hops) == 1 && h.move != multiArch && s.addsWorker(flipDuring) {
		s.addWorker(h.opened+s.between(margin, time.Minute), duringUpgrade)
	}
	actors := s.movedBy(h)
	var stuck, late *actor
	if h.superseded || h.stuck {
		beforeNodes := slices.DeleteFunc(slices.Clone(actors), func(a *actor) bool { return a.name == machineConfig })
		stuck = pick(s.dice, beforeNodes...)
		actors = slices.DeleteFunc(actors, func(a *actor) bool { return a.stage > stuck.stage })
	}
	overruns := (h.last || s.percent(50)) && s.take(overrun)
	if overruns {
		late = pick(s.dice, actors...)
	}
	now := h.opened + s.between(time.Second, 20*time.Second)
	for stage := range payload {
		through := now
		for _, a := range s.actors {
			// The CVO would wait for one that is unwell, even with no work to do.
			if a.stage == stage && (h.move == multiArch || h.move == rollback) {
				a.busy = append(a.busy, span{h.opened, now}.padded())
			}
		}
		for _, a := range actors {
			if a.stage == stage && a != stuck {
				through = max(through, s.planTurn(h, a, now, a == late, late == nil).released)
			}
		}
		if stuck != nil && stuck.stage == stage {
			through = s.planCutTurn(h, stuck, span{now, through}, stuck == late || h.stuck && s.percent(60))
		}
		now = through
	}
	if stuck != nil {
		s.stalled = h.stuck
		s.suspect("release", h.target.version)
		h.ended, h.finished = now, now
		s.windows = append(s.windows, span{h.opened, h.ended})
		return
	}
	now = s.rejectManifest(now)
	// A worker that is still joining would leave it unclear when its pool was updated.
	now = max(now, s.nodes[len(s.nodes)-1].joined+margin)
	h.ended = now + s.between(200*time.Millisecond, 15*time.Second)
	s.tell(h.ended, "%s is Completed", h.target.version)
	s.planNodeUpdates(h)
}

// movedBy returns the operators that have work to do in a hop.
func (s *script) movedBy(h *hop) []*actor {
	return slices.DeleteFunc(slices.Clone(s.actors), func(a *actor) bool {
		switch {
		case h.move == multiArch:
			return a.name != machineConfig
		case a.newcomer:
			return h.superseded || h.stuck || h.move == rollback
		}
		return a.leftover || a.release == h.target.version && !a.interrupted
	})
}
