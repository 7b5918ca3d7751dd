package simulator

import (
	"slices"
	"time"
)

// Limit is a reason, by design, why files do not get their run's verdict.
type Limit string

// The limits.
const (
	// TracelessCut is a kind's file that ends cleanly where a whole one could have.
	TracelessCut Limit = "a cut that leaves no trace"
	// ShorterRun is an input that starts or ends between upgrades, and so is a whole save of less.
	ShorterRun Limit = "a start or end between upgrades"
	// WorkersNotFollowed is an input that shows neither pools nor the nodes' update.
	WorkersNotFollowed Limit = "workers not followed"
	// LogWithoutNodes is an origin log, for which scale-up is skipped.
	LogWithoutNodes Limit = "a log with no nodes"
)

// unfollowedFor is how long after Completed an outage is in doubt, where workers are not followed.
const unfollowedFor = 6 * time.Hour

// Whole reports whether the files hold all that happened, so that only the truth will do.
func (s *Save) Whole() bool {
	return s.Format.ShowsAll() && !slices.ContainsFunc(s.Damage, func(d Damage) bool { return !d.losesNothing() })
}

// Shows reports whether the files prove a violation, so that its case must fail.
// A format that shows less by nature still proves an outage before Completed.
func (s *Save) Shows(v Violation) bool {
	if s.Whole() {
		return true
	}
	if len(s.Damage) > 0 || v.Rule != "available" && v.Rule != "degraded" {
		return false
	}
	return slices.ContainsFunc(s.Run.hops, func(h *hop) bool {
		applying := span{h.opened + margin/2, h.ended - margin/2}
		if s.Format == Snapshot {
			return applying.holds(s.taken) && v.from < s.taken && s.taken < v.to && !s.Run.isRecreated(v)
		}
		return applying.holds(v.from)
	})
}

// isRecreated reports whether the operator's object was made in the run and never Available before the violation.
// One look cannot tell that from a new operator.
func (r *Run) isRecreated(v Violation) bool {
	return slices.ContainsFunc(r.list(kindOperator, v.from), func(w write) bool {
		return w.identity().name == v.Operator && w.identity().created > 0
	})
}

// ShowsStuck reports whether the files may end with a new operator past its time limit
// and not yet Available, which fails that case too.
func (s *Save) ShowsStuck(c Case) bool {
	return c.Rule == "available" && !s.Whole() && slices.ContainsFunc(s.Run.Violations, func(v Violation) bool {
		return v.Rule == "time-limit" && v.Operator == c.Operator && s.Run.isRecreated(v)
	})
}

// Hides returns the limit that lets a violation go unnoticed, or "".
func (s *Save) Hides(v Violation) Limit {
	r, seen := s.Run, s.seen()
	isLog := s.Format == BuildLog || s.Format == Intervals
	// A log that starts before any operator has finished is that of an upgrade which opened a little later.
	holdsHop := func(h *hop) bool {
		missedTurn := slices.ContainsFunc(h.turns, func(t *turn) bool { return t.done < seen.from })
		return seen.holds(h.ended) && (seen.holds(h.opened) || isLog && !missedTurn)
	}
	switch {
	case !slices.ContainsFunc(r.hops, holdsHop),
		s.Format == Snapshot:
		// No limit lets files pass that hold no upgrade from end to end.
		return ""
	case isLog && !s.logsNodes && v.Rule == "scale-up":
		return LogWithoutNodes
	case v.from > seen.to && r.isBetweenUpgrades(seen.to), v.from < seen.from && r.isBetweenUpgrades(seen.from):
		return ShorterRun
	case v.from > seen.to && s.isUnfollowed(seen.to), v.from < seen.from && s.isUnfollowed(seen.from):
		return WorkersNotFollowed
	case s.isTracelessCut(kindOperator, v.from), v.Rule == "scale-up" && s.isTracelessCut(kindNode, v.from):
		return TracelessCut
	}
	return ""
}

// Doubts returns the limit that may leave a case of a whole save inconclusive, or "".
func (s *Save) Doubts(c Case) Limit {
	// A whole file that ends with an operator unwell looks like a cut one. That outage still fails the run.
	if s.Format == Streams && !s.bookmarks && !s.Run.areOperatorsAtRest(s.Run.end) {
		return TracelessCut
	}
	for _, decoy := range s.Run.decoys {
		if (c == decoy.Case || c.Rule == "coverage") && s.isUnfollowed(decoy.from) {
			return WorkersNotFollowed
		}
	}
	return ""
}

// isBetweenUpgrades reports whether no upgrade is under way at t. An input need not last while a window
// settles: coverage asks only that it sees the upgrade finish.
func (r *Run) isBetweenUpgrades(t moment) bool {
	return !slices.ContainsFunc(r.windows, func(w span) bool { return w.holds(t) })
}

// isUnfollowed reports whether t is in the hours after a Completed hop whose workers the files do not show.
func (s *Save) isUnfollowed(t moment) bool {
	isLog := s.Format == BuildLog || s.Format == Intervals
	if !isLog && slices.Contains(s.kinds(), kindPool) {
		return false
	}
	var latest *hop
	for _, h := range s.Run.hops {
		if h.opened <= t {
			latest = h
		}
	}
	if latest == nil || latest.superseded || !(span{latest.ended, latest.ended + unfollowedFor}).holds(t) {
		return false
	}
	// A hosted cluster's nodes show nothing until the first is given its update.
	begun := slices.ContainsFunc(s.Run.list(kindNode, s.seen().to), func(w write) bool {
		n := w.object.(node)
		return n.currentConfig != n.desiredConfig
	})
	cutBefore := s.Run.hosted && !begun && s.seen().to < latest.finished && s.seen().to-latest.ended < 2*time.Minute
	return isLog || cutBefore || !latest.updatesNodes || !slices.Contains(s.kinds(), kindNode)
}

// isTracelessCut reports whether a kind's file ends cleanly before t, where a whole one could have ended too:
// it has no bookmarks, its objects are at rest, and no other file tells of what it lacks.
func (s *Save) isTracelessCut(k kind, t moment) bool {
	watches := s.watches(k)
	if len(watches) == 0 || s.bookmarks || s.Format != Streams && s.Format != Untimed {
		return false
	}
	r, last := s.Run, watches[len(watches)-1]
	if last.endedBy != Cut || last.to > t {
		return false
	}
	if k == kindNode {
		// A pool would count the new worker.
		return !slices.Contains(s.kinds(), kindPool) && !slices.ContainsFunc(r.list(k, last.to), func(w write) bool {
			n := w.object.(node)
			return n.ready.status != isTrue || n.currentConfig != n.desiredConfig
		})
	}
	// Completed says that every operator finished its turn.
	for _, h := range r.hops {
		if slices.ContainsFunc(h.turns, func(turn *turn) bool { return turn.done > last.to && turn.named != never }) {
			return false
		}
	}
	return r.areOperatorsAtRest(last.to)
}

func (r *Run) areOperatorsAtRest(t moment) bool {
	return !slices.ContainsFunc(r.list(kindOperator, t), func(w write) bool {
		o := w.object.(operator)
		return o.available.status != isTrue || o.degraded.status != isFalse || o.progressing.status != isFalse
	})
}
