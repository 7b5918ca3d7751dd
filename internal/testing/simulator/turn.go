package simulator

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// turn is an operator's part in a hop.
//
//	stage     start     named          done       released
//	  |---------|---------|--------------|-----------|
//	       gets the     the CVO       reports     is healthy too, so
//	       release      names it      it          the CVO goes on
//
// An observer's longest reading runs from stage to done, and the shortest from
// named. Both are kept on the same side of the limit.
type turn struct {
	actor                               *actor
	stage, start, named, done, released moment
	// cut is set if it ends with a retarget or with the run, and the operator never reports the release.
	cut bool
}

func limitOf(a *actor) time.Duration {
	if a.name == machineConfig {
		return machineConfigLimit
	}
	return turnLimit
}

// versionsOf returns what an operator reports for a release, in the order that the entries change.
func (s *script) versionsOf(name, version string) []recording.Version {
	own := recording.Version{Name: "operator", Version: version}
	switch name {
	case "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler":
		return []recording.Version{{Name: "raw-internal", Version: version}, own}
	case "openshift-apiserver":
		return []recording.Version{own, {Name: name, Version: version}}
	case "authentication":
		return []recording.Version{own, {Name: "oauth-openshift", Version: version + "_openshift"}}
	case "dns":
		return []recording.Version{own, {Name: "coredns", Version: "example.invalid/coredns@sha256:" + s.digest()}}
	case machineConfig:
		return []recording.Version{own, {Name: "operator-image", Version: "example.invalid/mco@sha256:" + s.digest()}}
	}
	return []recording.Version{own}
}

// newTurn times a turn of a stage that begins at the given moment.
func (s *script) newTurn(h *hop, a *actor, stage moment, overruns bool) *turn {
	t := &turn{actor: a, stage: stage, start: stage + s.between(time.Second, 8*time.Second)}
	t.named = t.start + s.between(time.Second, 15*time.Second)
	if s.percent(10) {
		t.named = t.start + s.between(15*time.Second, 5*time.Minute)
	}
	limit := limitOf(a)
	switch {
	case overruns:
		// While any operator is unwell, the CVO does not name the others.
		if s.mayBeMasked(h, a) {
			t.named = stage + 9*time.Minute
		}
		t.done = t.named + limit + s.between(time.Minute, 12*time.Minute)
		for _, other := range s.actors {
			other.busy = append(other.busy, span{t.start - messageLag, t.named}.padded())
		}
	case s.percent(4) && !a.newcomer:
		t.done = stage + limit - s.between(time.Minute, 12*time.Minute)
	case a.name == machineConfig:
		t.done = t.start + s.between(4*time.Minute, 12*time.Minute)
	default:
		t.done = t.start + s.between(3*time.Second, pick(s.dice, 20*time.Second, 4*time.Minute))
	}
	t.released = t.done
	h.turns = append(h.turns, t)
	return t
}

// mayBeMasked reports whether another operator of the stage is unwell in its first minutes: a new one, or one
// that holds the stage up.
func (s *script) mayBeMasked(h *hop, a *actor) bool {
	arrives := slices.ContainsFunc(s.actors, func(other *actor) bool {
		return other != a && other.stage == a.stage && (other.newcomer || other.created > h.opened)
	})
	return arrives || slices.ContainsFunc(h.turns, func(t *turn) bool { return t.released > t.done })
}

func (s *script) plantOverrun(t *turn) {
	s.violate(Case{"time-limit", t.actor.name}, span{t.named + limitOf(t.actor), t.done}, Certain)
}

// planTurn scripts a turn that the operator finishes. If mayHold, it can be unwell as it does.
func (s *script) planTurn(h *hop, a *actor, stage moment, overruns, mayHold bool) *turn {
	// In a rollback, one that never left the old release only has to stop Progressing.
	idle := h.move == rollback && a.release == h.target.version
	t := s.newTurn(h, a, stage, overruns && !idle)
	if idle {
		t.done, t.released, t.named = t.start, t.start, never
	}
	s.tell(t.start, "%s's turn begins, and takes %s", a.name, (t.done - t.start).Round(time.Second))
	if overruns && !idle {
		s.plantOverrun(t)
	}
	entries := s.versionsOf(a.name, h.target.version)
	a.release = h.target.version
	if a.newcomer {
		s.planArrival(t, entries)
		return t
	}
	takesBack := t.done-t.start > time.Minute && (s.percent(4) || overruns && s.percent(30))
	if takesBack {
		s.planTakeBack(t, entries)
	}
	if s.reportsInSteps(entries) && !idle && !takesBack {
		first := entries[0]
		at := s.between(t.start, t.done)
		if first.Name == "operator" {
			at = max(at, t.done-7*time.Minute)
		}
		s.change(a, at, func() { a.report(first.Name, first.Version) })
	}
	s.change(a, t.done, func() {
		for _, entry := range entries {
			a.report(entry.Name, entry.Version)
		}
	})
	s.planRollout(h, t)
	holds := mayHold && !idle && !s.isStandIn(a) && s.percent(15) && s.take(holdingOutage)
	if holds {
		t.released = t.done + s.between(5*time.Second, 4*time.Minute)
		s.plantOutage(a, span{s.between(max(t.start, t.done-time.Minute), t.done), t.released}, true)
	}
	a.busy = append(a.busy, span{t.done, t.released}.padded())
	return t
}

// planTakeBack has the operator report the release for some seconds, too briefly for the CVO to go on.
func (s *script) planTakeBack(t *turn, entries []recording.Version) {
	a := t.actor
	at := s.between(t.start, min(t.start+5*time.Minute, t.done-3*margin))
	s.tell(at, "%s reports the release, and takes it back", a.name)
	var before []recording.Version
	s.change(a, at, func() {
		before = a.versions
		for _, entry := range entries {
			a.report(entry.Name, entry.Version)
		}
	})
	s.change(a, at+s.between(2*time.Second, margin), func() { a.versions = before })
}

// reportsInSteps is true of the operators with two entries that name the release.
func (s *script) reportsInSteps(entries []recording.Version) bool {
	return len(entries) == 2 && !slices.Contains([]string{"coredns", "operator-image"}, entries[1].Name)
}

// planRollout has the operator go Progressing in its turn, long past it, only after it, or not at all.
func (s *script) planRollout(h *hop, t *turn) {
	a := t.actor
	if a.interrupted {
		a.interrupted = false
		s.stopProgressing(a, t.done)
		return
	}
	roll := s.IntN(100)
	switch {
	case roll == 0 && a.name != machineConfig && t.named != never && h.last && !h.stuck && s.percent(50):
		until := max(t.done, t.named+turnLimit) + s.between(time.Minute, 4*time.Minute)
		s.tell(t.done, "%s stays Progressing until %s", a.name, s.clock(until))
		s.progress(a, span{t.start, until}, "Updating")
		a.flips = append(a.flips, span{t.start, until + rolloutQuiet}.padded())
		s.lingersUntil = max(s.lingersUntil, until)
	case a.name == machineConfig || roll < 60:
		s.progress(a, span{t.start, t.done + s.between(0, 2*time.Second)}, "Updating")
	case roll < 80:
		from := t.done + s.between(0, 2*time.Second)
		s.progress(a, span{from, from + s.between(2*time.Second, 90*time.Second)}, "Deploying")
	}
}

// planArrival creates a new operator: bare at first, and unwell until its operand is up.
func (s *script) planArrival(t *turn, entries []recording.Version) {
	a := t.actor
	a.newcomer, a.created = false, t.start
	a.busy[0].to = t.done + margin
	s.tell(t.start, "%s is new in this release", a.name)
	s.store.at(t.start, func() { s.store.put(added, a.operator) })
	starting := t.start + min((t.done-t.start)/2, 10*time.Second).Truncate(time.Millisecond)
	degraded := statusOf(s.percent(30))
	s.change(a, starting, func() {
		a.available.set(starting, isFalse, "Deploying", "Waiting for Deployment")
		a.progressing.set(starting, isTrue, "Deploying", "Waiting for Deployment")
		a.degraded.set(starting, degraded, "Deploying", "")
	})
	s.change(a, t.done, func() {
		a.reportHealthy(t.done)
		for _, entry := range entries {
			a.report(entry.Name, entry.Version)
		}
	})
}

// planCutTurn scripts the turn that an admin gives up on, by a retarget or by ending the run,
// once the rest of its stage is through. It returns when that is.
func (s *script) planCutTurn(h *hop, a *actor, stage span, overruns bool) moment {
	if h.stuck {
		stage.to += 10 * time.Minute
	}
	// Waiting out another operator's overrun puts this one over the limit too.
	overruns = overruns || stage.to-stage.from > limitOf(a)-time.Minute
	t := s.newTurn(h, a, stage.from, overruns)
	t.done = max(t.done, stage.to+margin)
	if h.stuck {
		s.tell(t.start, "%s never reports the release", a.name)
	}
	if h.stuck && overruns {
		t.done += nodeHeartbeat // Only a heartbeat may show that the limit has passed.
	}
	t.released, t.cut = t.done, true
	s.tell(t.start, "%s's turn begins, and is cut short after %s", a.name, (t.done - t.start).Round(time.Second))
	if overruns {
		s.plantOverrun(t)
	}
	a.interrupted = true
	s.startProgressing(a, t.start, "Updating")
	return t.done
}
