package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// maxStatusLag is how long after its startedTime a history entry may plausibly
// be published. A larger difference is taken for a difference of clocks.
const maxStatusLag = time.Minute

// hop is a history entry, followed through the ClusterVersion's revisions.
type hop struct {
	entry recording.HistoryEntry
	// depth counts from the oldest entry.
	depth int
	// replaced lists the older entries, back to the newest Completed one. It is
	// empty for the installation.
	replaced []recording.HistoryEntry
	// late hops began before the input, and over ones had completed by then.
	late, over bool
	opening    sight.Moment
	completed  time.Time
	// firstRevision is the index of the revision that brought the entry.
	firstRevision int
}

// hops returns the entry that was newest at first, and every one added since.
func (t *Timeline) hops() []*hop {
	var hops []*hop
	for i := range t.Sight.Versions {
		r := &t.Sight.Versions[i]
		if r.State == nil || len(r.State.History) == 0 {
			continue
		}
		entries := r.State.History
		fresh := t.entriesSinceStart(entries, r.At)
		if i > 0 {
			fresh = unknownEntries(hops, entries, r)
		}
		for k := fresh - 1; k >= 0; k-- {
			h := &hop{depth: len(entries) - k, replaced: sight.HopOf(entries[k:]).Replaced, firstRevision: i}
			undated := entries[k].Started.IsZero() && r.Inferred && !r.NotBefore.After(t.From)
			h.late = i == 0 && k == fresh-1 || undated
			h.over = h.late && entries[k].Completed && (!r.At.After(t.From) || !entries[k].Ended.After(t.From))
			h.opening = t.opening(i, entries[k].Started)
			if len(hops) > 0 {
				previous := hops[len(hops)-1].opening.Earliest
				h.opening.Earliest = sight.Later(h.opening.Earliest, previous)
				h.opening.Latest = sight.Later(h.opening.Latest, previous)
			}
			h.update(entries[k], r)
			hops = append(hops, h)
		}
	}
	return hops
}

// entriesSinceStart counts the entry that was newest when the input began, and
// those that were added before a late first list.
func (t *Timeline) entriesSinceStart(entries []recording.HistoryEntry, listed time.Time) int {
	count := 1
	for listed.After(t.From) && count < len(entries) && entries[count-1].Started.After(t.From) {
		count++
	}
	return count
}

// unknownEntries counts the entries above the newest known one, and updates that one.
func unknownEntries(hops []*hop, entries []recording.HistoryEntry, r *sight.Revision[recording.ClusterVersion]) int {
	for k, entry := range entries {
		for _, h := range slices.Backward(hops) {
			if h.is(entry, len(entries)-k) {
				h.update(entry, r)
				return k
			}
		}
	}
	if len(hops) == 0 {
		return len(entries)
	}
	// The history was rewritten, as by a restore: only an entry in progress is news.
	if entries[0].Completed {
		return 0
	}
	return 1
}

// is recognises the hop's entry. Its version may be filled in late, and the
// oldest entries are pruned from a long history.
func (h *hop) is(entry recording.HistoryEntry, depth int) bool {
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	sameStart := !entry.Started.IsZero() && h.entry.Started.Equal(entry.Started)
	return agree(h.entry.Version, entry.Version) && agree(h.entry.Image, entry.Image) &&
		(sameStart || h.depth == depth && (entry.Version == h.entry.Version || entry.Started.IsZero()))
}

func (h *hop) update(entry recording.HistoryEntry, r *sight.Revision[recording.ClusterVersion]) {
	h.entry = entry
	if entry.Completed && h.completed.IsZero() {
		h.completed = sight.Later(h.opening.Latest, r.Date(entry.Ended))
	}
}

// opening dates an entry that revision i brought. startedTime has whole seconds
// and another clock, so having seen the entry appear is worth more. If it appeared
// a little late, either the clocks differ or it was published late: then the
// upgrade opened at some time between the two.
func (t *Timeline) opening(i int, started time.Time) sight.Moment {
	r := &t.Sight.Versions[i]
	lag := r.At.Sub(started)
	switch {
	case started.IsZero():
		return sight.Moment{Earliest: cmp.Or(r.NotBefore, r.At), Latest: r.At}
	case i > 0 && r.NotBefore.Equal(r.At) && lag > sight.RaceWindow && lag <= maxStatusLag:
		return sight.Moment{Earliest: sight.Later(started, t.Sight.Versions[i-1].At), Latest: r.At}
	}
	return sight.Exactly(r.Date(started))
}
