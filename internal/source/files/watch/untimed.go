package watch

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// oc's own watch events have no time of arrival. Their order is all that is
// sure, so the objects' timestamps date them only as far as they agree with it.

// capture is the entries of watches that ran together into one file: first
// lists, and changes in the order in which they happened.
type capture struct {
	list, changes []*entry
	// listed is the newest timestamp in the lists, and reached the newest of all.
	listed, reached time.Time
}

// dateUntimed sets the time of every entry of the files that have none, and
// returns what it assumed.
func dateUntimed(files []*File) ([]string, error) {
	var names []string
	var captures []*capture
	for _, f := range files {
		if f.untimed {
			groupBursts(f.entries)
			names, captures = append(names, f.Name), append(captures, capturesOf(f.entries)...)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	var dated []*entry
	var end time.Time
	for _, s := range captures {
		dated, end = append(dated, s.dateForwards()...), source.Later(end, s.reached)
	}
	if end.IsZero() {
		return nil, fmt.Errorf(`%s: neither the events nor their objects have a time; %s`, text.List(names, 3), addTimes)
	}
	slices.SortStableFunc(dated, byRevision)
	for _, s := range captures {
		s.dateBackwards(dated, end)
	}
	for _, f := range files {
		for _, e := range f.entries {
			f.saw(e.earliest())
		}
	}
	return []string{"The events in " + text.List(names, 3) + " have no time, so they are dated by managedFields, " +
		"else by lastTransitionTime, else only by their neighbours (oc's --show-managed-fields avoids that); " +
		"the watch is taken to have ended with the last of them."}, nil
}

// capturesOf starts a new capture where a kind is first listed after changes,
// as where one file was appended to another.
func capturesOf(entries []*entry) []*capture {
	s := &capture{}
	captures := []*capture{s}
	// listing has each kind's last listed entry, and nil once its list is over.
	listing := map[recording.Kind]*entry{}
	stamps := map[string]time.Time{}
	for _, e := range entries {
		if e.Name == "" {
			s.changes = append(s.changes, e)
			continue
		}
		before, kindKnown := listing[e.Kind]
		stamp, known := stamps[e.ID]
		if !kindKnown && e.verb == added && len(s.changes) > 0 {
			s = &capture{}
			captures = append(captures, s)
		}
		stamps[e.ID] = source.Later(stamp, e.stamp)
		if e.verb == added && !known && !e.relists() && (!kindKnown || s.continuesList(before, e)) {
			e.listed = true
			s.list, s.listed, listing[e.Kind] = append(s.list, e), source.Later(s.listed, e.stamp), e
			continue
		}
		// Without managedFields, a write that moves no timestamp has no date. Nor has a deletion.
		if e.verb == deleted || !e.relists() && e.Written.IsZero() && !e.stamp.After(stamp) {
			e.stamp = time.Time{}
		}
		s.changes, listing[e.Kind] = append(s.changes, e), nil
	}
	return captures
}

// continuesList tells the rest of a list from a creation, which is younger than
// all that was listed and comes after a change or out of the order of names.
func (s *capture) continuesList(before, e *entry) bool {
	if before == nil {
		return false
	}
	young := e.State != nil && e.Meta().Created.After(s.listed)
	return !young || len(s.changes) == 0 && before.Name < e.Name
}

// dateForwards gives each change the time before which it cannot have come, and returns the writes that this dates.
func (s *capture) dateForwards() (dated []*entry) {
	s.reached = s.listed
	for _, e := range s.changes {
		late := s.reached.Sub(e.stamp) > stampError // It came after one that is dated later.
		s.reached = source.Later(s.reached, e.stamp)
		// A list's timestamps say only that it was made after them.
		e.at = s.reached
		if late || e.stamp.IsZero() || e.relists() {
			e.stamp = time.Time{}
		} else if e.Revision != 0 {
			dated = append(dated, e)
		}
	}
	return dated
}

// dateBackwards puts what has no date of its own between its neighbours, in the file and among the dated
// writes of all files, which are in the order of resourceVersions.
func (s *capture) dateBackwards(dated []*entry, next time.Time) {
	narrow := func(e *entry, from, to time.Time) (time.Time, time.Time) {
		i, _ := slices.BinarySearchFunc(dated, e, byRevision)
		if e.Revision != 0 && i > 0 && !dated[i-1].at.After(to) {
			from = source.Later(from, dated[i-1].at)
		}
		if e.Revision != 0 && i < len(dated) && dated[i].at.Before(to) && !dated[i].at.Before(from) {
			to = dated[i].at
		}
		return from, to
	}
	broke := false
	for _, e := range slices.Backward(s.changes) {
		from := e.at
		switch {
		case !e.stamp.IsZero():
			next, broke = e.at, false
		case e.relists() || e.verb == failed:
			e.at, broke = next, true
		case e.verb == modified:
			from, e.at = narrow(e, from, next)
		default:
			e.at = next
		}
		if e.at.After(from) {
			e.notBefore = from
		}
	}
	// A list may be months younger than its timestamps. It is known to hold by the next write. If
	// its watch broke first, it is dated by the write before, so as to precede what the break hid.
	if len(s.list) == 0 {
		return
	}
	from, to := narrow(slices.MaxFunc(s.list, byRevision), s.listed, next)
	if broke && !from.IsZero() {
		to = from
	}
	for _, e := range s.list {
		e.at = to
		if broke && e.Kind == recording.KindClusterVersion && e.Written.IsZero() {
			e.State.ClusterVersion.Progressing.Message = "" // It moves no timestamp, so it may be far younger.
		}
	}
}
