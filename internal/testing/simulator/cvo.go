package simulator

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// messageLag is how long the cluster-version operator (CVO) usually takes to mention a change.
const messageLag = 15 * time.Second

// planMessages has the CVO keep its history, and look at the operators soon after each thing that it would mention.
func (s *script) planMessages() {
	for _, h := range s.hops {
		s.store.at(h.opened, func() { s.open(h) })
		if !h.superseded {
			s.store.at(h.ended, func() { s.complete(h) })
		}
		for _, t := range h.turns {
			s.store.at(t.named, s.syncVersion)
			s.store.at(t.released+s.between(0, messageLag), s.syncVersion)
			s.store.at(t.start+limitOf(t.actor)+s.between(time.Second, messageLag), s.syncVersion)
		}
	}
	for _, outage := range s.outages {
		s.store.at(outage.from+s.between(time.Second, messageLag), s.syncVersion)
		s.store.at(outage.to+s.between(time.Second, messageLag), s.syncVersion)
	}
}

func (s *script) open(h *hop) {
	v := &s.version
	v.history = slices.Insert(slices.Clone(v.history), 0, historyEntry{release: h.target, started: h.opened})
	if !v.history[1].completed {
		v.history[1].ended = h.opened
	}
	v.progressing.set(h.opened, isTrue, "", "Working towards "+h.target.version)
	v.failing.set(h.opened, isFalse, "", "")
	s.store.put(modified, *v)
}

func (s *script) complete(h *hop) {
	v := &s.version
	v.history = slices.Clone(v.history)
	v.history[0].completed, v.history[0].ended = true, h.ended
	v.progressing.set(h.ended, isFalse, "", "Cluster version is "+h.target.version)
	v.failing.set(h.ended, isFalse, "", "")
	s.store.put(modified, *v)
}

// waits is what keeps the CVO from going on. Each is a list of operators.
type waits struct {
	updating, overdue, degraded, unavailable []string
	// percent is how far the hop has come.
	percent int
}

func (s *script) waitsOf(h *hop) waits {
	var w waits
	now, through := s.store.now, 0
	for _, t := range h.turns {
		a := t.actor
		if now >= t.released {
			through++
		}
		switch {
		case now < t.start:
			continue
		case a.available.status == isFalse || a.available.status == isUnknown:
			w.unavailable = append(w.unavailable, a.name)
		case a.degraded.status == isTrue || a.degraded.status == isUnknown:
			w.degraded = append(w.degraded, a.name)
		case now >= t.named && now < t.done:
			w.updating = append(w.updating, a.name)
			if s.reportsSlowness && now > t.start+limitOf(a) {
				w.overdue = append(w.overdue, a.name)
			}
		}
	}
	w.percent = 1 + 97*through/len(s.actors)
	return w
}

// syncVersion writes Progressing and Failing in the CVO's words, if they have changed.
func (s *script) syncVersion() {
	v, now := &s.version, s.store.now
	if v.history[0].completed {
		return
	}
	h := s.hops[len(v.history)-2]
	w := s.waitsOf(h)
	progressing, failing := v.progressing, v.failing
	target := h.target.version
	working := fmt.Sprintf("Working towards %s: %d of 900 done (%d%% complete)", target, 9*w.percent, w.percent)
	unable := "Unable to apply " + target + ": "
	failing.set(now, isFalse, "", "")
	switch {
	case slices.ContainsFunc(s.rejections, func(during span) bool { return during.holds(now) }):
		const reason = "UpdatePayloadResourceInvalid"
		failing = v.failing
		failing.set(now, isTrue, reason,
			fmt.Sprintf("Could not update serviceaccount %q (880 of 900): the object is invalid", rejectedManifest))
		progressing.set(now, isTrue, reason, unable+"some cluster configuration is invalid")
	case len(w.unavailable) > 0:
		s.suspect("release", target)
		failing = v.failing
		failing.set(now, isTrue, "ClusterOperatorNotAvailable", notAvailable(w.unavailable))
		progressing.set(now, isTrue, "MultipleErrors", unable+"an unknown error has occurred: MultipleErrors")
		if len(w.unavailable) == 1 && len(w.degraded) == 0 && len(w.updating) == 0 {
			message := unable + "the cluster operator " + w.unavailable[0] + " is not available"
			progressing.set(now, isTrue, "ClusterOperatorNotAvailable", message)
		}
	case len(w.degraded) > 0:
		message := working + ", waiting up to 40 minutes on " + strings.Join(w.degraded, ", ")
		progressing.set(now, isTrue, "ClusterOperatorDegraded", message)
	case len(w.overdue) > 0:
		limit := turnLimit
		if w.overdue[0] == machineConfig {
			limit = machineConfigLimit
		}
		slow := fmt.Sprintf("waiting on %s over %.0f minutes which is longer than expected",
			strings.Join(w.overdue, ", "), limit.Minutes())
		failing = v.failing
		failing.set(now, isUnknown, "SlowClusterOperator", slow)
		progressing.set(now, isTrue, "ClusterOperatorUpdating", working+", "+slow)
	case len(w.updating) > 0:
		progressing.set(now, isTrue, "ClusterOperatorUpdating", working+", waiting on "+strings.Join(w.updating, ", "))
	default:
		progressing.set(now, isTrue, "", working)
	}
	if progressing != v.progressing || failing != v.failing {
		v.progressing, v.failing = progressing, failing
		s.store.put(modified, *v)
	}
}

func notAvailable(names []string) string {
	if len(names) == 1 {
		return "Cluster operator " + names[0] + " is not available"
	}
	return "Cluster operators " + strings.Join(names, ", ") + " are not available"
}
