package simulator

import "slices"

// Limit is a reason why files may pass what their run broke. Each is one way in which a whole save of a
// conforming run could have left the very same files.
type Limit string

// The limits.
const (
	// ShorterRun is a violation before the input's start or after its end, in no upgrade that it has a part of.
	ShorterRun Limit = "a start or end between upgrades"
	// TracelessCut is an operators' file that ends cleanly, after all that they were bound to write.
	TracelessCut Limit = "a cut that leaves no trace"
	// LogWithoutNodes is a flip in a build log that never says that a worker joined.
	LogWithoutNodes Limit = "a log with no nodes"
)

// Fails reports whether the run surely breaks a blocking rule.
func (r *Run) Fails() bool {
	return slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.Proof == Certain })
}

// Undecidable reports whether inconclusive is a right verdict even of a whole save: nothing surely fails,
// and the upgrade never finishes, or an operator or one of its conditions is missing for a while.
func (r *Run) Undecidable() bool { return !r.Fails() && (r.stalled || len(r.vanished) > 0) }

// Whole reports whether the files hold all that happened, so that only the truth will do.
func (s *Save) Whole() bool {
	return s.Format.ShowsAll() && !slices.ContainsFunc(s.Damage, func(d Damage) bool { return !d.losesNothing() })
}

// Shows reports whether the files prove a violation of a blocking rule, so that its case must fail.
// A format that shows less by nature still proves an outage before Completed, or in a node's update that it logs.
func (s *Save) Shows(v Violation) bool {
	r, isOutage := s.Run, v.Rule == "available" || v.Rule == "degraded"
	switch {
	case v.Proof != Certain:
		return false
	case s.Whole():
		// Only silence shows that a turn or a single node's outage lasted to the end.
		bySilence := v.to > r.end && (v.Rule == "time-limit" || r.single)
		return !bySilence || !s.looksCut()
	case len(s.Damage) > 0 || !isOutage || r.single:
		return false
	}
	holds := func(during span, t moment) bool { return span{during.from + margin/2, during.to - margin/2}.holds(t) }
	if s.logsNodes && slices.ContainsFunc(r.updates, func(u update) bool { return holds(u.span, v.from) }) {
		return true
	}
	return slices.ContainsFunc(r.hops, func(h *hop) bool {
		if s.Format == Snapshot {
			return holds(span{h.opened, h.ended}, s.taken) && v.from < s.taken && s.taken < v.to && !r.isRecreated(v)
		}
		return holds(span{h.opened, h.ended}, v.from)
	})
}

// looksCut reports whether the operators' own file has no bookmarks, and ends in the middle of a change.
func (s *Save) looksCut() bool {
	return s.Format == Streams && !s.bookmarks && !s.Run.areOperatorsAtRest(s.Run.end)
}

// isRecreated reports whether the operator's object was made in the run and never Available before the violation.
// One look cannot tell that from a new operator.
func (r *Run) isRecreated(v Violation) bool {
	return slices.ContainsFunc(r.list(kindOperator, v.from), func(w write) bool {
		return w.identity().name == v.Operator && w.identity().created > 0
	})
}

// MayFail reports whether the files give a case any ground to fail.
func (s *Save) MayFail(c Case) bool {
	r := s.Run
	isOfCase := func(v Violation) bool { return v.Case == c }
	// Files may end with a new operator past its time limit and not yet Available, which fails that case too.
	isStuck := func(v Violation) bool { return v.Case == Case{"time-limit", c.Operator} && r.isRecreated(v) }
	return c.Rule != "coverage" && slices.ContainsFunc(r.Violations, isOfCase) ||
		slices.ContainsFunc(r.Informing, isOfCase) ||
		c.Rule == "available" && !s.Whole() && slices.ContainsFunc(r.Violations, isStuck) ||
		s.GuessesTopology(c)
}

// GuessesTopology reports whether a case is exempt on a single node, and the files do not say that it is one.
// A guessed topology exempts nobody.
func (s *Save) GuessesTopology(c Case) bool {
	return len(s.watches(kindInfrastructure)) == 0 &&
		slices.ContainsFunc(s.Run.exempt, func(v Violation) bool { return v.Case == c })
}

// MayDoubt reports whether a blocking case of a whole save may be inconclusive.
func (s *Save) MayDoubt(c Case) bool {
	r, isCoverage := s.Run, c.Rule == "coverage"
	if r.stalled || s.looksCut() || slices.Contains(r.vanished, c.Operator) || isCoverage && len(r.vanished) > 0 {
		return true
	}
	// A hosted cluster's nodes may be replaced at any time after Completed, and show no update.
	last := r.hops[len(r.hops)-1]
	return r.hosted && !last.updatesNodes && slices.ContainsFunc(r.decoys, func(decoy Violation) bool {
		return decoy.from > last.ended && (isCoverage || c == decoy.Case)
	})
}

// CouldBeWhole reports whether the files could be all there is of some run: they follow the ClusterVersion,
// every operator and a self-managed cluster's workers through an upgrade, and start and end outside any.
// If they could not, no limit lets a run with a violation pass.
func (s *Save) CouldBeWhole() bool {
	r, seen := s.Run, s.seen()
	has := func(k kind) bool { return len(s.watches(k)) > 0 }
	_, startsInside := s.upgradeAt(seen.from)
	_, endsInside := s.upgradeAt(seen.to)
	switch {
	case s.Format == Snapshot, s.only != "", s.showsOpenGap(),
		!has(kindVersion), !has(kindOperator), startsInside, endsInside,
		!r.hosted && !s.showsNodes() && (s.Format.isLog() || !has(kindPool)):
		return false
	}
	return slices.ContainsFunc(r.hops, func(h *hop) bool { return seen.holds(h.opened) && seen.holds(h.ended) })
}

// showsOpenGap reports whether a recording has a gap that never closed, before the file ends.
func (s *Save) showsOpenGap() bool {
	fileEnds := never
	for _, b := range s.blind {
		if b.cause == Cut || b.cause == Torn {
			fileEnds = min(fileEnds, b.from)
		}
	}
	return slices.ContainsFunc(s.blind, func(b blindness) bool { return b.cause == GapOpen && b.from <= fileEnds })
}

// Hides returns the limit that lets a violation's case pass, or "".
func (s *Save) Hides(v Violation) Limit {
	seen := s.seen()
	if s.Format == Snapshot {
		seen = span{s.taken, s.taken}
	}
	first, startsInside := s.upgradeAt(seen.from)
	last, endsInside := s.upgradeAt(seen.to)
	// A scale-up belongs to no upgrade.
	isJoin := v.Rule == "scale-up"
	switch {
	case v.from < seen.from && (!startsInside || isJoin || v.from < first.from),
		v.from > seen.to && (!endsInside || isJoin || v.from > last.to+upgradeSettle || s.Run.opensAfter(last, v)):
		return ShorterRun
	case s.isTracelessCut(v.from):
		return TracelessCut
	case isJoin && s.Format.isLog() && !s.logsNodes:
		return LogWithoutNodes
	}
	return ""
}

// opensAfter reports whether another window opens between a window and a violation.
func (r *Run) opensAfter(window span, v Violation) bool {
	return slices.ContainsFunc(r.windows, func(w span) bool { return w.from > window.from && w.from <= v.from })
}

func (s *Save) showsNodes() bool {
	if s.Format.isLog() {
		return s.logsNodes
	}
	return len(s.watches(kindNode)) > 0
}

// upgradeAt returns the window whose work is under way at t. An input need not last while a window settles.
// A hosted cluster's nodes are updated at any later time, so it is at rest from Completed until the files show that.
func (s *Save) upgradeAt(t moment) (window span, found bool) {
	r := s.Run
	i := slices.IndexFunc(r.windows, func(w span) bool { return w.holds(t) })
	if i < 0 {
		return span{}, false
	}
	window = r.windows[i]
	applying := slices.ContainsFunc(r.hops, func(h *hop) bool { return span{h.opened, h.ended}.holds(t) })
	begun := slices.ContainsFunc(r.updates, func(u update) bool { return u.overlaps(span{window.from, t}) })
	return window, !r.hosted || applying || begun && s.showsNodes()
}

// isTracelessCut reports whether the operators' file ends cleanly before t, where a whole one could have ended too:
// it has no bookmarks, they are at rest, and no other file tells of anything that they must have written since.
func (s *Save) isTracelessCut(t moment) bool {
	watches := s.watches(kindOperator)
	if len(watches) == 0 || s.bookmarks || s.Format != Streams && s.Format != Untimed {
		return false
	}
	r, last := s.Run, watches[len(watches)-1]
	if last.endedBy != Cut || last.to > t || !r.areOperatorsAtRest(last.to) {
		return false
	}
	hasTurnLeft := func(h *hop) bool {
		return slices.ContainsFunc(h.turns, func(turn *turn) bool { return turn.done > last.to && turn.named != never })
	}
	showsUpdates := s.showsNodes() || len(s.watches(kindPool)) > 0
	isYetToBeCounted := func(u update) bool { return showsUpdates && last.to < u.to+poolLag && u.to < r.end }
	namesOutage := func(w write) bool {
		v := w.object.(clusterVersion)
		return v.failing.reason == "ClusterOperatorNotAvailable" || v.progressing.reason == "ClusterOperatorDegraded"
	}
	return !slices.ContainsFunc(r.hops, hasTurnLeft) && !slices.ContainsFunc(r.updates, isYetToBeCounted) &&
		!slices.ContainsFunc(r.writesOf(kindVersion, span{last.to, never}), namesOutage)
}

func (r *Run) areOperatorsAtRest(t moment) bool {
	return !slices.ContainsFunc(r.list(kindOperator, t), func(w write) bool {
		o := w.object.(operator)
		return o.available.status != isTrue || o.degraded.status != isFalse || o.progressing.status != isFalse
	})
}
