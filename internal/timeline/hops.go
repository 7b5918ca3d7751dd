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

// hops follows the history entry that was newest at first, and every one added since,
// through the ClusterVersion's revisions. One that replaces nothing is the installation.
func (t *Timeline) hops() []*Upgrade {
	var hops []*Upgrade
	for i := range t.Sight.Versions {
		r := &t.Sight.Versions[i]
		if r.State == nil || len(r.State.History) == 0 {
			continue
		}
		entries := r.State.History
		fresh := 1 // Those that were added before a late first list count too.
		for r.At.After(t.From) && fresh < len(entries) && entries[fresh-1].Started.After(t.From) {
			fresh++
		}
		if i > 0 {
			fresh = unknownEntries(hops, r)
		}
		for k := fresh - 1; k >= 0; k-- {
			u := &Upgrade{Hop: sight.HopOf(entries[k:]), End: t.To, depth: len(entries) - k, firstRevision: i}
			undated := entries[k].Started.IsZero() && r.Inferred && !r.NotBefore.After(t.From)
			u.Late = i == 0 && k == fresh-1 || undated
			u.over = u.Late && entries[k].Completed && (!r.At.After(t.From) || !entries[k].Ended.After(t.From))
			u.opening = t.opening(i, entries[k].Started)
			if len(hops) > 0 {
				previous := hops[len(hops)-1].Opened
				u.opening.Earliest = sight.Later(u.opening.Earliest, previous)
				u.opening.Latest = sight.Later(u.opening.Latest, previous)
			}
			u.Opened = u.opening.Earliest
			if n := len(u.Replaced); n > 0 {
				u.FromVersion = u.Replaced[n-1].Version
			}
			u.update(entries[k], r)
			hops = append(hops, u)
		}
	}
	return hops
}

// unknownEntries counts the entries above the newest known one, and updates that one.
func unknownEntries(hops []*Upgrade, r *sight.Revision[recording.ClusterVersion]) int {
	entries := r.State.History
	for k, entry := range entries {
		for _, u := range slices.Backward(hops) {
			if u.is(entry, len(entries)-k) {
				u.update(entry, r)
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
func (u *Upgrade) is(entry recording.HistoryEntry, depth int) bool {
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	sameStart := !entry.Started.IsZero() && u.entry.Started.Equal(entry.Started)
	return agree(u.entry.Version, entry.Version) && agree(u.entry.Image, entry.Image) &&
		(sameStart || u.depth == depth && (entry.Version == u.entry.Version || entry.Started.IsZero()))
}

func (u *Upgrade) update(entry recording.HistoryEntry, r *sight.Revision[recording.ClusterVersion]) {
	u.entry, u.Target, u.ToVersion = entry, entry.Version, entry.Version
	u.Undated = u.Late && entry.Started.IsZero()
	if entry.Completed && u.Completed.IsZero() {
		u.Completed = sight.Later(u.opening.Latest, r.Date(entry.Ended))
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
