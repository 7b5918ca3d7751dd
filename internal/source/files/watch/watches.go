package watch

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// watch is one unbroken watch of one kind: a list, and the changes after it.
// A file holds several if it has several kinds, or if a watch was started again.
type watch struct {
	kind recording.Kind
	file *File
	// list is empty if the watch has none, as in the second part of a split file.
	list []*entry
	// changes includes bookmarks.
	changes []*entry
	// began and lastSeen are the times of the first entry and of the last.
	began, lastSeen time.Time
	// failure is the ERROR that ended the watch, if any.
	failure *entry
	// final is set if nothing but the end of its file ended the watch.
	final bool
}

// watches splits a file into its watches.
func (f *File) watches(runStart time.Time) []*watch {
	if !f.untimed {
		groupBursts(f.entries)
		f.markFirstLists(runStart)
		f.markLostWrites()
	}

	var watches []*watch
	current, following := map[recording.Kind]*watch{}, sync.OnceValue(f.afterErrors) // Most files have no ERROR.
	for _, e := range f.entries {
		if e.verb == failed {
			endWatches(current, e, following()[e])
			continue
		}
		if e.isWorkload() {
			continue
		}
		w := current[e.Kind]
		if w == nil || w.failure != nil || e.opensRelist() {
			w = &watch{kind: e.Kind, file: f, began: e.earliest()}
			watches, current[e.Kind] = append(watches, w), w
		}
		if e.listed || e.relists() {
			w.list = append(w.list, e)
		} else {
			w.changes = append(w.changes, e)
		}
		w.lastSeen = source.Later(w.lastSeen, e.earliest())
	}
	for _, w := range current {
		w.final = w.failure == nil
	}
	return watches
}

// afterErrors returns, for each ERROR, the next entry of each kind.
func (f *File) afterErrors() map[*entry]map[recording.Kind]*entry {
	following, next := map[*entry]map[recording.Kind]*entry{}, map[recording.Kind]*entry{}
	for _, e := range slices.Backward(f.entries) {
		if e.verb == failed {
			following[e] = maps.Clone(next)
		} else {
			next[e.Kind] = e
		}
	}
	return following
}

// endWatches charges an ERROR to every watch, since it does not name its own. If one
// is then started again, which accounts for it, those that go on are spared.
func endWatches(current map[recording.Kind]*watch, failure *entry, next map[recording.Kind]*entry) {
	accounted := false
	for kind, w := range current {
		accounted = accounted || w.failure == nil && next[kind] != nil && next[kind].opensRelist()
	}
	for kind, w := range current {
		goesOn := next[kind] != nil && !next[kind].relists()
		if w.failure == nil && (!accounted || !goesOn) {
			w.failure = failure
		}
	}
}

// bookmarkPatience is how long the watches of a kind may be silent, given that they had a
// bookmark every so often. It is 0 if they had too few to tell.
func bookmarkPatience(watches []*watch) time.Duration {
	const fewest, shortest = 2, 2 * time.Minute
	bookmarks, longest := 0, time.Duration(0)
	for _, w := range watches {
		previous := w.began
		for _, e := range w.changes {
			if e.verb == bookmark && !w.file.untimed {
				bookmarks++
			}
			longest, previous = max(longest, e.at.Sub(previous)), e.at
		}
	}
	if bookmarks < fewest {
		return 0
	}
	return max(2*longest, shortest)
}

// reach is how far the watch may have run.
func (w *watch) reach() time.Time {
	if w.final {
		return w.file.last
	}
	return w.lastSeen
}

func byReach(a, b *watch) int { return a.reach().Compare(b.reach()) }

// tear opens a gap at the end of the watch's file, if that is cut off. now is the time of the kind's last event.
func (w *watch) tear(ledger *source.Ledger, now time.Time) []recording.Event {
	if !w.final || w.file.tornNote == "" {
		return nil
	}
	noticed := source.Later(ledger.LastSync, w.file.last)
	ledger.LastSync = noticed
	if w.file.untimed { // Its last event may be much older than its date.
		ledger.LastSync = w.lastSeen
	}
	return ledger.OpenGap(w.file.Name+" is cut off", source.Later(noticed, now))
}

// overlapping groups the watches of one kind, in order, so that no moment within
// a group was unwatched:
//
//	a  L--------x        L---     two groups, with a gap between them
//	b       L------|
func overlapping(watches []*watch) [][]*watch {
	slices.SortStableFunc(watches, func(a, b *watch) int { return a.began.Compare(b.began) })
	var groups [][]*watch
	var lastSeen time.Time
	for _, w := range watches {
		last := len(groups) - 1
		// In a file with no times, one watch follows another, however they are dated.
		follows := last >= 0 && w.file.untimed && groups[last][0].file == w.file
		if last >= 0 && lastSeen.After(w.began) && !follows {
			groups[last], lastSeen = append(groups[last], w), source.Later(lastSeen, w.lastSeen)
		} else {
			groups, lastSeen = append(groups, []*watch{w}), w.lastSeen
		}
	}
	return groups
}

// merged returns what a group of watches delivered after its first list, by time.
// The ledger takes a write that several delivered once.
func merged(group []*watch) []*entry {
	entries := slices.Clip(group[0].changes)
	for _, w := range group[1:] {
		entries = append(append(entries, w.list...), w.changes...)
	}
	slices.SortStableFunc(entries, byTime)
	return entries
}

func byRevision(a, b *entry) int { return cmp.Compare(a.Revision, b.Revision) }

// lateStamp is how much older than its event a new lastTransitionTime may be.
const lateStamp = time.Minute

// markLostWrites finds where lines are missing from the middle of a stream: an operator
// shows a transition that it made well before this event, and after its last one.
func (f *File) markLostWrites() {
	previous := map[string]*entry{}
	for _, e := range f.entries {
		if e.State == nil || e.Kind != recording.KindOperator {
			continue
		}
		before := previous[e.ID]
		previous[e.ID] = e
		if before == nil || e.verb != modified || e.State == before.State || e.Revision < before.Revision {
			continue
		}
		now, then := source.Conditions(e.State), source.Conditions(before.State)
		unseen := func(c recording.Condition) bool {
			since := c.Since.Add(-f.ahead)
			isNew := !slices.ContainsFunc(then, func(old recording.Condition) bool { return old.Since.Equal(c.Since) })
			return isNew && before.at.Sub(since) < stampError && e.at.Sub(since) > lateStamp
		}
		if slices.ContainsFunc(now, unseen) {
			e.notBefore, e.followsLoss = before.at, true
		}
	}
}
