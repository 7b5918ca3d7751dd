package simulator

import (
	"slices"
	"sort"
	"time"
)

// verb is a watch event's type.
type verb string

const (
	added    verb = "ADDED"
	modified verb = "MODIFIED"
	deleted  verb = "DELETED"
	bookmark verb = "BOOKMARK"
	expired  verb = "ERROR"
)

// write is one revision of an object.
type write struct {
	object
	kind     kind
	at       moment
	verb     verb
	revision uint64
}

// store plays a script's steps in the order of their times, and keeps what they write.
type store struct {
	dice     dice
	now      moment
	steps    []step
	writes   []write
	revision uint64
}

type step struct {
	at moment
	do func()
}

// at schedules a step, after any that has the same time. A step may schedule later ones.
func (s *store) at(t moment, do func()) {
	place := sort.Search(len(s.steps), func(i int) bool { return s.steps[i].at > t })
	s.steps = slices.Insert(s.steps, place, step{t, do})
}

// put writes an object now. Revisions skip, since the rest of the cluster takes most of them.
func (s *store) put(v verb, o object) {
	s.revision += 1 + s.dice.Uint64N(400)
	s.writes = append(s.writes, write{o, o.identity().kind, s.now, v, s.revision})
}

// play takes the steps up to the end. One that finds the API server away waits until it is back.
func (s *store) play(end moment, away []span) []write {
	for len(s.steps) > 0 && s.steps[0].at <= end {
		next := s.steps[0]
		s.steps = s.steps[1:]
		if back := after(away, next.at); back != next.at {
			s.at(back, next.do)
			continue
		}
		s.now = next.at
		next.do()
	}
	return s.writes
}

// after returns t, or if a stretch holds it, the first moment after that.
func after(stretches []span, t moment) moment {
	for _, stretch := range stretches {
		if stretch.holds(t) {
			return stretch.to + time.Millisecond
		}
	}
	return t
}

// list returns the last write of each object of a kind that exists at t, by name.
func (r *Run) list(k kind, t moment) []write {
	last := map[string]write{}
	for _, w := range r.writesOf(k, span{installed, t}) {
		last[w.identity().name] = w
	}
	var listed []write
	for _, w := range last {
		if w.verb != deleted {
			listed = append(listed, w)
		}
	}
	sort.Slice(listed, func(i, j int) bool { return listed[i].identity().name < listed[j].identity().name })
	return listed
}

func (r *Run) writesOf(k kind, during span) []write {
	var writes []write
	for _, w := range r.writes {
		if w.kind == k && during.holds(w.at) {
			writes = append(writes, w)
		}
	}
	return writes
}

// revisionAt is the newest revision of any kind at t.
func (r *Run) revisionAt(t moment) uint64 {
	return r.writes[sort.Search(len(r.writes), func(i int) bool { return r.writes[i].at > t })-1].revision
}

// kinds lists those that the cluster serves.
func (r *Run) kinds() []kind {
	kinds := []kind{kindVersion, kindOperator, kindInfrastructure, kindNode}
	if !r.hosted {
		kinds = append(kinds, kindPool)
	}
	return kinds
}
