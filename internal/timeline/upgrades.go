package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Upgrade is one hop from a release to another.
type Upgrade struct {
	// FromVersion is the last release that was Completed.
	FromVersion, ToVersion string
	// Late is set if the recording starts after the window opened.
	Late   bool
	Opened time.Time
	// Undated is set if it opened at an unknown time before Opened.
	Undated bool
	// Completed and Finished are zero if they were not reached. Finished takes
	// the pools too, and goes back to zero when the window reopens.
	Completed, Finished time.Time
	// Superseded is set if the next hop began before this one finished.
	Superseded bool
	// Closes is Finished plus the settling time. It may lie beyond the recording.
	Closes time.Time
	// Windows has more than one entry if unpausing a pool reopened the window.
	Windows []Span
	// Reboots are the stretches of the reboot phase.
	Reboots []Span
	// WorkersUnfollowed is set if neither pools nor nodes show when the workers
	// were updated. Finished then leaves them out.
	WorkersUnfollowed bool
	// PeakNodes is 0 if it is unknown.
	PeakNodes int

	hop *hop
	// end is when the next hop opened, or the end of the timeline.
	end time.Time
	// work is Windows without the settling time.
	work        []Span
	sureReboots []Span
	// resumed is set if the window is open only because a pool was unpaused.
	resumed bool
	// follows is set if it retargeted a hop that was seen.
	follows bool
}

func (t *Timeline) upgrades() []*Upgrade {
	var upgrades []*Upgrade
	hops := t.hops()
	for i, h := range hops {
		if len(h.replaced) == 0 {
			continue
		}
		u := &Upgrade{
			FromVersion: h.replaced[len(h.replaced)-1].Version,
			ToVersion:   h.entry.Version,
			Late:        h.late,
			Opened:      h.opened,
			Undated:     h.late && h.entry.Started.IsZero(),
			Completed:   h.completed,
			hop:         h,
			end:         t.To,
			follows:     i > 0 && hops[i-1].completed.IsZero(),
		}
		hasNext := i+1 < len(hops)
		if hasNext {
			u.end = hops[i+1].opened
		}
		t.placeWindows(u)
		if len(u.Windows) > 0 {
			u.Superseded = hasNext && u.Finished.IsZero()
			upgrades = append(upgrades, u)
		}
	}
	return upgrades
}

// placeWindows finds when the upgrade was at work, and adds the settling time.
func (t *Timeline) placeWindows(u *Upgrade) {
	switch {
	case u.Completed.IsZero():
		u.work = []Span{{u.Opened, u.end}}
	case len(t.Pools) == 0 && !u.hop.over:
		t.followNodes(u)
	default:
		t.followPools(u)
	}
	settle := t.opts.UpgradeSettle
	if !u.Finished.IsZero() {
		u.Closes = u.Finished.Add(settle)
	}
	for _, stretch := range u.work {
		window := Span{stretch.From, earlier(stretch.To.Add(settle), u.end)}
		if n := len(u.Windows); n > 0 && u.Windows[n-1].Overlaps(window) {
			u.Windows[n-1].To = window.To
		} else {
			u.Windows = append(u.Windows, window)
		}
	}
}

// followPools has a Completed upgrade at work until every pool is updated, and
// again whenever one is unpaused with work pending.
func (t *Timeline) followPools(u *Upgrade) {
	work := func(from, searchFrom time.Time, pools []*Pool) {
		u.Finished = firstAllUpdated(pools, Span{searchFrom, u.end})
		stretch := Span{from, u.Finished}
		if u.Finished.IsZero() {
			stretch.To = u.end
		}
		u.work = append(u.work, stretch)
	}
	pools := t.Pools
	if u.hop.over {
		// It completed before the recording: only its own leftovers keep it open.
		pools = slices.DeleteFunc(slices.Clone(pools), func(p *Pool) bool { return !t.pendingSince(p, u.Completed) })
		u.Finished = u.Completed
		u.resumed = !slices.ContainsFunc(pools, func(p *Pool) bool { return holdsUp(p.history[0].state) })
		if !u.resumed {
			work(u.Opened, t.From, pools)
		}
	} else {
		work(u.Opened, u.Completed, pools)
		// A file that ends with no sign of the upgrade may have been cut before it,
		// unless the nodes are there to say so.
		ends := t.Sources[recording.KindPool].FileEnds
		u.WorkersUnfollowed = !ends.IsZero() && ends.Before(u.Completed) &&
			!t.hadPoolWork(Span{u.Opened, u.end}) && !t.nodesShowConfig()
	}
	for !u.Finished.IsZero() {
		reopened := firstUnpausedWithWork(pools, Span{u.Finished, u.end})
		if len(u.work) > 0 {
			settling := Span{u.Finished, earlier(u.Finished.Add(t.opts.UpgradeSettle), u.end)}
			reopened = cmp.Or(t.firstLateWork(pools, u.Opened, settling), reopened)
		}
		if reopened.IsZero() {
			break
		}
		work(reopened, reopened, pools)
	}
}

// placeReboots starts the reboot phase at machine-config's turn. Without one,
// whatever keeps a Completed upgrade unfinished is still nodes rebooting.
func (u *Upgrade) placeReboots(machineConfig *Turn) {
	start, sureStart := u.Completed, u.Completed
	if machineConfig != nil && machineConfig.State != Waiting {
		start, sureStart = machineConfig.Rollout.From, machineConfig.sureStart
	}
	u.Reboots, u.sureReboots = u.workFrom(start), u.workFrom(sureStart)
}

func (u *Upgrade) workFrom(start time.Time) (spans []Span) {
	for _, stretch := range u.work {
		stretch.From = later(stretch.From, start)
		if !start.IsZero() && stretch.From.Before(stretch.To) {
			spans = append(spans, stretch)
		}
	}
	return spans
}

// ChangesMinor reports whether this is a minor or major upgrade.
func (u *Upgrade) ChangesMinor() bool {
	from, to := MajorMinor(u.FromVersion), MajorMinor(u.ToVersion)
	return from != "" && to != "" && from != to
}

// sameVersion reports whether only the image changes, which versions don't show.
func (u *Upgrade) sameVersion() bool {
	return !slices.ContainsFunc(u.hop.replaced, func(e recording.HistoryEntry) bool { return e.Version != u.ToVersion })
}

// returns reports whether some operators may still be at the target, as in a rollback.
func (u *Upgrade) returns() bool {
	return slices.ContainsFunc(u.hop.replaced, func(e recording.HistoryEntry) bool { return e.Version == u.ToVersion })
}
