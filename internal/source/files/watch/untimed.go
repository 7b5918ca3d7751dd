package watch

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// oc's own watch events have no time of arrival. Their order is all that is
// sure, so the objects' timestamps date them only as far as they agree with it.

// capture is the entries of watches that ran together into one file: first
// lists, and changes in the order in which they happened.
type capture struct {
	list, changes []*entry
	// listed is the newest timestamp in the lists, before which it cannot have begun.
	listed time.Time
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
	start, end := commonSpan(captures)
	if start.IsZero() {
		return nil, fmt.Errorf(`%s: neither the events nor their objects have a time; %s`, text.List(names, 3), addTimes)
	}
	for _, s := range captures {
		s.date(source.Later(start, s.listed), end)
	}
	undated := narrowBounds(captures)
	for _, f := range files {
		for _, e := range f.entries {
			f.saw(e.earliest())
		}
	}
	note := fmt.Sprintf("The events in %s have no time, "+
		"so they are dated by managedFields, else by lastTransitionTime, in file order; "+
		"the watch is taken to have ended with the last of them.", text.List(names, 3))
	if undated > 0 {
		note += fmt.Sprintf(" That leaves %s with only bounds for a date (oc's --show-managed-fields avoids that).",
			text.Count(undated, "event"))
	}
	return []string{note}, nil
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
		stamp, known := stamps[e.ID()]
		if !kindKnown && e.verb == added && len(s.changes) > 0 {
			s = &capture{}
			captures = append(captures, s)
		}
		stamps[e.ID()] = source.Later(stamp, e.stamp)
		if e.opensRelist() {
			stampAlike(e.burst.entries)
		}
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

// stampAlike dates a list as a whole: it was made after all that it shows.
func stampAlike(list []*entry) {
	var newest time.Time
	for _, e := range list {
		newest = source.Later(newest, e.stamp)
	}
	for _, e := range list {
		e.stamp = newest
	}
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

// commonSpan takes the watches to have begun together, unless one lists a state
// from after another's first change. A list can be months older than its watch.
func commonSpan(captures []*capture) (start, end time.Time) {
	var firstChange time.Time
	for _, s := range captures {
		end = source.Later(end, s.listed)
		for _, e := range s.changes {
			end = source.Later(end, e.stamp)
			if at := source.Later(e.stamp, s.listed); !e.stamp.IsZero() && (firstChange.IsZero() || at.Before(firstChange)) {
				firstChange = at
			}
		}
	}
	for _, s := range captures {
		if firstChange.IsZero() || !s.listed.After(firstChange) {
			start = source.Later(start, s.listed)
		}
	}
	if start.IsZero() {
		start = firstChange
	}
	return start, end
}

// date sets the entries' times. A change with no timestamp of its own gets its
// neighbours' as bounds.
func (s *capture) date(start, end time.Time) {
	for _, e := range s.list {
		e.at = start
		if e.Written.IsZero() && end.After(start) {
			e.forgetAwaited()
		}
	}
	now := start
	for _, e := range s.changes {
		if now.Sub(e.stamp) > stampError {
			e.stamp = time.Time{} // The write came after one that is dated later.
		}
		now = source.Later(now, e.stamp)
		e.at = now
	}
	next := end
	for _, e := range slices.Backward(s.changes) {
		// A list's timestamps say only that it was made after them.
		if !e.stamp.IsZero() && !e.relists() {
			next = e.at
			continue
		}
		if next.After(e.at) {
			e.notBefore = e.at
		}
		e.at = next
	}
}

// forgetAwaited drops a listed ClusterVersion's message about whom it is waiting on.
// That moves no timestamp, so it may be far younger than the list's date.
func (e *entry) forgetAwaited() {
	if e.State == nil || e.State.ClusterVersion == nil {
		return
	}
	if cvomessage.Awaited(e.State.ClusterVersion.Progressing.Message) == nil {
		return
	}
	version := *e.State.ClusterVersion
	version.Progressing.Message = ""
	e.State = &recording.Event{ClusterVersion: &version}
}

// narrowBounds bounds each undated write by the dated ones of any file that are
// next to it in the order of resourceVersions. It returns how many stay undated.
func narrowBounds(captures []*capture) (undated int) {
	var dated []*entry
	for _, s := range captures {
		for _, e := range s.changes {
			if e.verb == modified && e.Revision != 0 && !e.stamp.IsZero() {
				dated = append(dated, e)
			}
		}
	}
	slices.SortFunc(dated, byRevision)
	for _, s := range captures {
		for _, e := range s.changes {
			if e.State == nil || e.notBefore.IsZero() {
				continue
			}
			undated++
			if e.verb != modified || e.Revision == 0 {
				continue
			}
			i, _ := slices.BinarySearchFunc(dated, e, byRevision)
			if i > 0 && !dated[i-1].at.After(e.at) {
				e.notBefore = source.Later(e.notBefore, dated[i-1].at)
			}
			if i < len(dated) && dated[i].at.Before(e.at) && !dated[i].at.Before(e.notBefore) {
				e.at = dated[i].at
			}
		}
	}
	return undated
}
