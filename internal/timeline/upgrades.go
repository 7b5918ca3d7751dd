package timeline

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Upgrade is one hop from a release to another.
type Upgrade struct {
	sight.Hop
	// FromVersion is the last release that was Completed.
	FromVersion, ToVersion string
	// Late is set if the recording starts after the window opened, or may.
	Late bool
	// Opened is the earliest that the window may have opened, unless it is Undated:
	// then it opened at an unknown time, and perhaps before the input starts.
	Opened  time.Time
	Undated bool
	// Completed and Finished are zero if they were not reached. Finished takes
	// the pools too, and goes back to zero when the window reopens.
	Completed, Finished time.Time
	// Superseded is set if the next hop began before this one finished.
	Superseded bool
	// Closes is Finished plus the settling time. It may lie beyond the recording.
	Closes time.Time
	// End is when the next hop opened, or the end of the timeline.
	End time.Time
	// Work is when it was at work, going by the last state that was seen of each object.
	// It has more than one span if unpausing a pool reopened it. Windows adds the
	// settling time, and Reboots is the part from machine-config's turn on.
	Work, Windows, Reboots sight.Spans
	// WorkersUnfollowed is set if neither pools nor nodes show when the workers
	// were updated. Finished then leaves them out.
	WorkersUnfollowed bool
	// PeakNodes is 0 if it is unknown.
	PeakNodes int

	// entry is its entry in the history, at a depth that counts from the oldest, and
	// firstRevision is the index of the revision that brought it.
	entry                recording.HistoryEntry
	depth, firstRevision int
	opening, rebootsFrom sight.Moment
	turns                map[*Operator]*Turn
	// over is set if it had completed before the input, and resumed if its window is
	// open only because a pool was unpaused.
	over, resumed bool
	// followed is set if another hop came after it.
	followed bool
}

func (t *Timeline) upgrades() []*Upgrade {
	var upgrades []*Upgrade
	hops := t.hops()
	for i, u := range hops {
		if len(u.Replaced) == 0 {
			continue
		}
		if i+1 < len(hops) {
			u.followed, u.End = true, hops[i+1].Opened
		}
		switch {
		case u.Completed.IsZero():
			u.Work = sight.Spans{{From: u.Opened, To: u.End}}
		case !t.Sight.Shows(sight.WorkerPool) && (!u.over || t.beginsAmidNodes(u)):
			t.followNodes(u)
		default:
			t.followPools(u)
		}
		u.Work = sight.Union(u.Work...)
		if u.Finished.Equal(sight.Never) {
			u.Finished = time.Time{}
		}
		u.Windows = u.Work.Extended(t.UpgradeSettle).And(sight.Spans{{To: u.End}})
		if len(u.Windows) == 0 {
			continue
		}
		if !u.Finished.IsZero() {
			u.Closes = u.Finished.Add(t.UpgradeSettle)
		}
		u.Superseded = u.followed && u.Finished.IsZero()
		u.PeakNodes = cmp.Or(t.Overrides.Nodes, t.peakNodes(Span{From: u.Opened, To: u.Work[0].To}), t.Cluster.Nodes)
		upgrades = append(upgrades, u)
	}
	return upgrades
}

// addWork has the upgrade at work in a stretch. If that is open, Finished is Never until all work is added.
func (u *Upgrade) addWork(s Span, open bool) {
	u.Work = append(u.Work, s.Intersect(Span{From: u.Opened, To: u.End}))
	u.Finished = sight.Later(u.Finished, s.To)
	if open || s.To.After(u.End) {
		u.Finished = sight.Never
	}
}

// ChangesMinor reports whether this is a minor or major upgrade.
func (u *Upgrade) ChangesMinor() bool {
	from, to := sight.MajorMinor(u.FromVersion), sight.MajorMinor(u.ToVersion)
	return from != "" && to != "" && from != to
}

// returns reports whether some operators may still be at the target, as in a rollback.
func (u *Upgrade) returns() bool { return u.Replaces(u.ToVersion) }

// retargets reports whether it replaces a hop that never completed.
func (u *Upgrade) retargets() bool { return len(u.Replaced) > 1 }

// KindOf tells a rollback and a move to multi-arch from an ordinary update, for which it returns "".
func (t *Timeline) KindOf(u *Upgrade) result.UpgradeKind {
	if u.ToVersion == "" {
		return ""
	}
	if u.SameVersion() {
		if t.goesMultiArch(u) {
			return result.MultiArch
		}
		return ""
	}
	from, fromErr := version.ParseSemantic(u.FromVersion)
	to, toErr := version.ParseSemantic(u.ToVersion)
	// Builds of one version, such as nightlies and candidates, have no order among them.
	older := fromErr == nil && toErr == nil && to.WithPreRelease("0").LessThan(from.WithPreRelease("0"))
	if older || u.ToVersion == u.FromVersion {
		return result.Rollback
	}
	return ""
}

// goesMultiArch takes a new image of the same version for a move to multi-arch, which
// is the only such update that is offered, unless the cluster says otherwise.
func (t *Timeline) goesMultiArch(u *Upgrade) bool {
	isMulti := func(v *recording.ClusterVersion) bool {
		return v.MultiArch || cvomessage.Architecture(v.ReleaseAccepted.Message) == "Multi"
	}
	first, end := u.firstRevision, t.Sight.Versions.Index(u.End)+1
	during := t.Sight.Versions[first:max(first+1, end)]
	if during.Ever(isMulti) {
		return true
	}
	last := during.Last()
	return last != nil && cvomessage.Architecture(last.ReleaseAccepted.Message) == ""
}
