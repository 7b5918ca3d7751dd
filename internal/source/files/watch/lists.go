package watch

import (
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// A watch says ADDED both for what it lists and for what is created later.
// These tell the two apart.
const (
	// listPause is the longest silence within one list, and listPace the usual.
	listPause = 15 * time.Second
	listPace  = 500 * time.Millisecond
	// deliveryDelay is the longest that a creation takes to reach a stream.
	deliveryDelay = 5 * time.Second
	// stampError allows for comparing two timestamps of whole seconds.
	stampError = 2 * time.Second
)

// burst is a run of ADDED events of one kind that could be one list.
type burst struct {
	entries []*entry
	names   map[string]bool
	// relist is set if it repeats an object that its file has already shown.
	relist bool
}

func (b *burst) add(e *entry) {
	b.entries, b.names[e.Name], e.burst = append(b.entries, e), true, b
}

func (b *burst) last() *entry { return b.entries[len(b.entries)-1] }

func (e *entry) relists() bool     { return e.burst != nil && e.burst.relist }
func (e *entry) opensRelist() bool { return e.relists() && e.burst.entries[0] == e }

// groupBursts sets the burst of every ADDED in a file.
func groupBursts(entries []*entry) {
	current := map[recording.Kind]*burst{}
	uids := map[string]string{}
	for _, e := range entries {
		if e.verb == failed { // A relist goes on through the errors of the other kinds' watches.
			maps.DeleteFunc(current, func(_ recording.Kind, b *burst) bool { return !b.relist })
		}
		if e.verb != added {
			delete(current, e.Kind)
		}
		if e.State == nil {
			continue
		}
		uid, known := uids[e.ID]
		uids[e.ID] = e.Meta().UID
		if e.verb == added {
			current[e.Kind] = join(current[e.Kind], e, known && uid == e.Meta().UID)
		}
	}
}

// join adds an ADDED to its kind's burst, if it has one, or to a new one, which it returns.
func join(b *burst, e *entry, repeats bool) *burst {
	switch {
	case b == nil || e.at.Sub(b.last().at) > listPause:
		b = &burst{names: map[string]bool{}}
	case b.last().ID == e.ID && b.last().Revision == e.Revision && e.at.Sub(b.last().at) <= listPace:
		e.burst = b // The line was saved twice.
		return b
	case b.names[e.Name]:
		// A list is in the order of names, so it began with the new ones that come before this.
		entries, first := b.entries, len(b.entries)
		for first > 1 && entries[first-1].Name < e.Name && e.at.Sub(entries[first-1].at) <= listPace {
			first--
		}
		b.entries, b = entries[:first], &burst{names: map[string]bool{}}
		for _, moved := range entries[first:] {
			b.add(moved)
		}
	}
	b.relist = b.relist || repeats
	b.add(e)
	return b
}

// markFirstLists sets listed in a file with times. A kind's first list is the
// objects that it opens with and that are older than the list.
func (f *File) markFirstLists(runStart time.Time) {
	type list struct {
		began, last time.Time
		// changed is set once the watch has delivered a change.
		changed bool
	}
	lists := map[recording.Kind]*list{}
	for _, e := range f.entries {
		if e.isWorkload() {
			continue
		}
		l := lists[e.Kind]
		if l == nil {
			l = &list{began: e.at, last: e.at}
			lists[e.Kind] = l
			// Well into the run, young objects alone are creations after an empty list.
			if e.verb == added && e.at.Sub(runStart) > listPause {
				l.changed = !slices.ContainsFunc(e.burst.entries, func(e *entry) bool { return !f.young(e) })
			}
		}
		if e.verb != added || e.relists() || e.at.Sub(l.last) > listPause {
			l.changed = true
			continue
		}
		if l.changed {
			e.listed = !e.Meta().Created.IsZero() && !f.young(e) && f.created(e).Before(l.began)
		} else {
			e.listed = !f.young(e) || !f.created(e).After(l.began) || e.at.Sub(l.began) < listPace
		}
		if e.listed {
			l.last = e.at
		}
	}
}

// created is an object's creationTimestamp on the clock of the entries' times.
func (f *File) created(e *entry) time.Time { return e.Meta().Created.Add(-f.ahead) }

// young reports whether an object arrived just after it was created.
func (f *File) young(e *entry) bool { return e.at.Sub(f.created(e)).Abs() <= deliveryDelay }
