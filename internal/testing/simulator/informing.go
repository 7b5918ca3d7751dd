package simulator

import (
	"slices"
	"strings"
	"time"
)

// InformingRules are the informing rules whose truth a run knows.
var InformingRules = []string{
	"node-reboot", "announces-upgrade", "degraded-flapping", "rollout-time", "upgrade-time", "node-update",
}

// Their limits, as docs/rules.md gives them. Every simulated cluster is on AWS.
const (
	announceAfter      = 3 * time.Minute
	flapsWithin        = 10 * time.Minute
	awsUpgradeLimit    = 85 * time.Minute
	singleUpgradeLimit = 65 * time.Minute
	nodeUpdateLimit    = 30 * time.Minute
	poolUpdateLimit    = 30 * time.Minute
)

// findInforming holds the played run against the informing rules.
func (s *script) findInforming() {
	writes := map[string][]write{}
	for _, w := range s.writesOf(kindOperator, span{installed, never}) {
		writes[w.identity().name] = append(writes[w.identity().name], w)
	}
	for _, a := range s.actors {
		progressing := spells(writes[a.name], func(o operator) bool { return o.progressing.status == isTrue })
		for _, h := range s.hops {
			s.findRebootFlips(h, a, progressing)
			if t := h.turnOf(a.name); t != nil && !t.cut {
				s.findUnannounced(h, t, progressing)
				s.findLongRollout(t, progressing)
			}
		}
		s.findFlapping(a, writes[a.name])
	}
	s.findLongUpgrades()
	s.findLongUpdates()
}

// spells returns the stretches in which something was true of an operator.
func spells(writes []write, is func(operator) bool) []span {
	var found []span
	was := false
	for _, w := range writes {
		now := w.verb != deleted && is(w.object.(operator))
		if now && !was {
			found = append(found, span{w.at, never})
		}
		if was && !now {
			found[len(found)-1].to = w.at
		}
		was = now
	}
	return found
}

// inform notes a violation, which is borderline unless it is certain.
func (s *script) inform(c Case, during span, certain bool) {
	proof := Borderline
	if certain {
		proof = Certain
	}
	s.Informing = append(s.Informing, Violation{c, during, proof})
}

// informIfOver notes a stretch that is over a limit, or near it. Only a heartbeat may show how long an open one is.
func (s *script) informIfOver(c Case, during span, limit time.Duration, applies bool) {
	longest, shortest := min(during.to, s.end)-during.from, during.to-during.from
	if during.to > s.end {
		shortest = longest - nodeHeartbeat
	}
	if longest > limit-2*margin {
		over := span{min(during.from+limit, during.to), during.to}
		s.inform(c, over, applies && shortest > limit+2*margin)
	}
}

// findRebootFlips finds where an operator goes Progressing from machine-config's turn on.
// Its own rollout excuses that only until the first drain.
func (s *script) findRebootFlips(h *hop, a *actor, progressing []span) {
	if a.name == machineConfig || h.superseded || h.stuck {
		return
	}
	phase, reboots := span{h.ended, h.finished}, h.turnOf(machineConfig)
	if reboots != nil {
		phase.from = reboots.stage
	}
	first := update{span{never, never}, never}
	for _, u := range s.updates {
		if phase.holds(u.from) && u.from < first.from {
			first = u
		}
	}
	own := h.turnOf(a.name)
	for _, flip := range progressing {
		at := flip.from
		excused := own != nil && at < own.done+rolloutQuiet-margin && at < first.from-2*time.Second
		if phase.padded().holds(at) && !excused {
			certain := reboots != nil && at > first.cordoned+margin && at < h.finished-margin
			s.inform(Case{"node-reboot", a.name}, flip, certain)
		}
	}
}

// latestStart is when the CVO first says that it waits on an operator's update, or else when that is done.
func (r *Run) latestStart(t *turn) moment {
	for _, w := range r.writesOf(kindVersion, span{t.start, t.done}) {
		_, awaited, _ := strings.Cut(w.object.(clusterVersion).progressing.message, "waiting on ")
		if slices.Contains(strings.Split(awaited, ", "), t.actor.name) {
			return w.at
		}
	}
	return t.done
}

// findUnannounced finds a long turn of a minor upgrade in which the operator is never Progressing.
func (s *script) findUnannounced(h *hop, t *turn, progressing []span) {
	// A patch release that retargets a minor upgrade is a minor one from the last Completed release.
	mayBeMinor := h.move == minor || s.hops[0].superseded && s.hops[0].move == minor
	announced := slices.ContainsFunc(progressing, span{t.start, t.done + 2*time.Second}.overlaps)
	if !mayBeMinor || announced || t.done-t.start < announceAfter-margin {
		return
	}
	long := t.done-s.latestStart(t) > announceAfter+margin
	silent := !slices.ContainsFunc(progressing, span{t.stage, t.done + rolloutQuiet}.padded().overlaps)
	s.inform(Case{"announces-upgrade", t.actor.name}, span{t.done, t.done},
		h.move == minor && !h.superseded && !h.stuck && long && silent)
}

// findLongRollout finds an operator that reports the release in time, and is still Progressing at its limit.
func (s *script) findLongRollout(t *turn, progressing []span) {
	limit := limitOf(t.actor)
	for _, spell := range progressing {
		follows := spell.overlaps(span{t.done, t.done + margin})
		if t.done-t.named > limit || !follows || min(spell.to, s.end) < t.stage+limit-margin {
			continue
		}
		certain := spell.from < t.done && spell.to < s.end && spell.to > s.latestStart(t)+limit+margin
		s.inform(Case{"rollout-time", t.actor.name}, span{t.stage + limit, spell.to}, certain)
	}
}

// findFlapping finds where an operator goes Degraded three times in a short while.
func (s *script) findFlapping(a *actor, writes []write) {
	unwell := spells(writes, func(o operator) bool {
		return o.degraded.status == isTrue || o.degraded.status == isUnknown
	})
	degraded := spells(writes, func(o operator) bool { return o.degraded.status == isTrue })
	for i := 2; i < len(unwell); i++ {
		series := span{unwell[i-2].from, unwell[i].from}
		if length := series.to - series.from; length < flapsWithin+margin {
			certain := length < flapsWithin-margin && s.inWindow(series) && slices.Equal(unwell, degraded)
			s.inform(Case{"degraded-flapping", a.name}, series, certain && !s.single && a.created < 0)
		}
	}
}

// findLongUpgrades times each hop. The manual leaves open how a retarget is timed.
func (s *script) findLongUpgrades() {
	limit := awsUpgradeLimit
	if s.single {
		limit = singleUpgradeLimit
	}
	c := Case{Rule: "upgrade-time"}
	for i, h := range s.hops {
		s.informIfOver(c, span{h.opened, h.ended}, limit, !h.superseded)
		if h.superseded {
			s.informIfOver(c, span{h.opened, s.hops[i+1].ended}, limit, false)
		}
	}
}

// findLongUpdates times each node, and the pools' work after Completed or an unpause. A hosted cluster has no pools.
func (s *script) findLongUpdates() {
	c := Case{Rule: "node-update"}
	for _, u := range s.updates {
		s.informIfOver(c, u.span, nodeUpdateLimit, true)
	}
	for i, work := range s.windows {
		if i < len(s.hops) {
			work.from = s.hops[i].ended
		}
		s.informIfOver(c, work, poolUpdateLimit, !s.hosted)
	}
}
