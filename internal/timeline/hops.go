package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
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
	late, over        bool
	opened, completed time.Time
	// published is when the entry appeared, if that was well after it opened.
	published time.Time
	// firstRevision is the index of the revision that brought the entry.
	firstRevision int
}

// hops returns the entry that was newest at first, and every one added since.
func (t *Timeline) hops() []*hop {
	var hops []*hop
	for i := range t.versions {
		r := &t.versions[i]
		if r.state == nil || len(r.state.History) == 0 {
			continue
		}
		entries := r.state.History
		fresh := t.entriesSinceStart(entries, r)
		if i > 0 {
			fresh = unknownEntries(hops, entries, r)
		}
		for k := fresh - 1; k >= 0; k-- {
			h := &hop{depth: len(entries) - k, replaced: replaced(entries[k+1:]), late: i == 0 && k == fresh-1, firstRevision: i}
			h.over = h.late && entries[k].Completed && (!r.at.After(t.From) || !entries[k].Ended.After(t.From))
			h.opened, h.published = t.opening(i, entries[k].Started)
			if len(hops) > 0 {
				h.opened = later(h.opened, hops[len(hops)-1].opened)
			}
			h.update(entries[k], r)
			hops = append(hops, h)
		}
	}
	return hops
}

// entriesSinceStart counts the entry that was newest when the input began, and
// those that were added before a late first list.
func (t *Timeline) entriesSinceStart(entries []recording.HistoryEntry, listed *revision[recording.ClusterVersion]) int {
	count := 1
	for listed.at.After(t.From) && count < len(entries) && entries[count-1].Started.After(t.From) {
		count++
	}
	return count
}

// unknownEntries counts the entries above the newest known one, and updates that one.
func unknownEntries(hops []*hop, entries []recording.HistoryEntry, r *revision[recording.ClusterVersion]) int {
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
	return agree(h.entry.Version, entry.Version) && agree(h.entry.Image, entry.Image) &&
		(h.entry.Started.Equal(entry.Started) || (h.depth == depth && entry.Version == h.entry.Version))
}

func (h *hop) update(entry recording.HistoryEntry, r *revision[recording.ClusterVersion]) {
	h.entry = entry
	if entry.Completed && h.completed.IsZero() {
		h.completed = later(h.opened, r.date(entry.Ended))
	}
}

func replaced(older []recording.HistoryEntry) []recording.HistoryEntry {
	for i, entry := range older {
		if entry.Completed {
			return older[:i+1]
		}
	}
	return nil
}

// opening dates an entry that revision i brought. startedTime has whole seconds
// and another clock, so having seen the entry appear is worth more. If it appeared
// a little late, either the clocks differ or it was published late: then the
// upgrade opened at some time between the two.
func (t *Timeline) opening(i int, started time.Time) (opened, published time.Time) {
	r := &t.versions[i]
	if started.IsZero() {
		return r.at, time.Time{}
	}
	if i == 0 {
		return earlier(started, r.at), time.Time{}
	}
	lag := r.at.Sub(started)
	if r.notBefore.Equal(r.at) && lag > raceWindow && lag <= maxStatusLag {
		return later(started, t.versions[i-1].at), r.at
	}
	return r.date(started), time.Time{}
}
