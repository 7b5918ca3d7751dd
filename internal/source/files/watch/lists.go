package watch

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// A watch says ADDED both for what it lists and for what is created later.
// These tell the two apart.
const (
	// listPause is the longest silence within one list.
	listPause = 15 * time.Second
	// deliveryDelay is the longest that a creation takes to reach a stream.
	deliveryDelay = 5 * time.Second
	// stampError allows for comparing two timestamps of whole seconds.
	stampError = 2 * time.Second
)

// burst is a run of ADDED events of one kind that could be one list.
type burst struct {
	names map[string]bool
	// first and last are indexes of entries.
	first, last int
	// relist is set if it repeats an object that was already known.
	relist bool
}

// groupBursts sets the burst of every ADDED.
func groupBursts(entries []entry) {
	current := map[recording.Kind]*burst{}
	uids := map[objectKey]string{}
	for i := range entries {
		e := &entries[i]
		switch e.verb {
		case added:
			meta, b := e.meta(), current[e.kind]
			if b == nil || b.names[meta.Name] || e.at.Sub(entries[b.last].at) > listPause {
				b = &burst{names: map[string]bool{}, first: i}
				current[e.kind] = b
			}
			uid, known := uids[e.key()]
			b.names[meta.Name], b.last, b.relist = true, i, b.relist || known && uid == meta.UID
			e.burst, uids[e.key()] = b, meta.UID
		case modified:
			uids[e.key()] = e.meta().UID
			delete(current, e.kind)
		case deleted:
			delete(uids, e.key())
			delete(current, e.kind)
		case bookmark:
			delete(current, e.kind)
		case failed:
			// A relist goes on through the errors of the other kinds' watches.
			for kind, b := range current {
				if !b.relist && entries[b.last].file == e.file {
					delete(current, kind)
				}
			}
		}
	}
}

// markFirstLists sets listed. A kind's first list is the ADDED events that it
// opens with, up to a pause or an object that was plainly created under the watch.
func markFirstLists(entries []entry, runStart time.Time) {
	ahead := clusterClockAhead(entries)
	createdSince := func(e *entry, since time.Time) bool {
		created := e.meta().Created.Add(-ahead)
		return created.Sub(since) > stampError && e.at.Sub(created).Abs() <= deliveryDelay
	}
	began := map[recording.Kind]time.Time{}
	previous := map[recording.Kind]*entry{}
	for i := range entries {
		e := &entries[i]
		switch before := previous[e.kind]; {
		case e.verb != added:
		case before == nil:
			// The list may have been empty, or its watch started late.
			began[e.kind] = e.at
			e.listed = !createdSince(e, runStart.Add(listPause))
		case before.listed && e.at.Sub(before.at) <= listPause:
			e.listed = !createdSince(e, began[e.kind])
		}
		previous[e.kind] = e
	}
}

// lateStart returns a gap if the operators' watch began well after another's,
// which would otherwise pass for a stretch in which they behaved.
func lateStart(entries []entry, runStart time.Time) []recording.Event {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.kind == recording.KindOperator })
	if i < 0 || entries[i].at.Sub(runStart) <= listPause || entries[i].verb == added && !entries[i].listed {
		return nil
	}
	return []recording.Event{{Time: entries[i].at, Type: recording.GapEvent, Gap: &recording.Gap{
		Kind: recording.KindOperator, From: runStart, Cause: "their watch began after the others", Closure: recording.Lost,
	}}}
}

// unlistedNotes names the objects whose earlier state the streams do not show.
func unlistedNotes(entries []entry) []string {
	var unlisted []string
	seen := map[objectKey]bool{}
	for i := range entries {
		if e := &entries[i]; e.state != nil && !seen[e.key()] {
			seen[e.key()] = true
			if e.verb == modified {
				unlisted = append(unlisted, string(e.kind)+" "+e.meta().Name)
			}
		}
	}
	if len(unlisted) == 0 {
		return nil
	}
	slices.Sort(unlisted)
	return []string{fmt.Sprintf("The first list lacks %s: the state before the first change is unknown, and objects that never changed may be missing.",
		text.List(unlisted, 5))}
}
