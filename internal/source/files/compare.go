package files

import (
	"cmp"
	"sort"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/origin"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// leeway is how far apart two accounts may date one change, since different machines save them.
const leeway = time.Minute

// episode is an upgrade or an outage: what a verdict turns on, and every kind of account can show.
type episode struct {
	what string
	// It began between from and seen. to is zero if it did not end.
	from, seen, to time.Time
}

// survey finds the account's cluster, its first and last moments, and its episodes.
func (a *account) survey() {
	open := map[string]int{}
	for i := range a.Events {
		e := &a.Events[i]
		if a.first.IsZero() || e.Time.Before(a.first) {
			a.first = e.Time
		}
		a.last = source.Later(a.last, e.Time)
		follow := func(what string, holds bool, since time.Time) {
			index, held := open[what]
			if holds && !held {
				if a.richness != snapshotted {
					since = e.NotBefore
				}
				open[what] = len(a.episodes)
				a.episodes = append(a.episodes, episode{what: what, from: cmp.Or(since, e.Time), seen: e.Time})
			} else if held && !holds {
				a.episodes[index].to = e.Time
				delete(open, what)
			}
		}
		if o := e.Operator; o != nil {
			follow(o.Name+" unavailable", cmp.Or(o.Available.Status, recording.True) != recording.True, o.Available.Since)
			follow(o.Name+" Degraded", cmp.Or(o.Degraded.Status, recording.False) != recording.False, o.Degraded.Since)
		}
		if v := e.ClusterVersion; v != nil && len(v.History) > 1 {
			follow("an upgrade", !v.History[0].Completed, v.History[0].Started)
		}
		if v := e.ClusterVersion; v != nil {
			a.cluster = v.UID
		}
	}
}

// lacks returns the first episode of another account that this one does not show, or nil.
// A run chose when to record, and a snapshot may be taken at any time, so with either of
// those only an episode within this account's time counts.
func (a *account) lacks(other *account) *episode {
	own := map[string][]episode{}
	for _, e := range a.episodes {
		own[e.what] = append(own[e.what], e)
	}
	for _, e := range other.episodes {
		// Those of one kind follow one another, so the first that had not ended is the one to ask.
		alike := own[e.what]
		i := sort.Search(len(alike), func(i int) bool { return alike[i].to.IsZero() || e.from.Sub(alike[i].to) <= leeway })
		shown := i < len(alike) && alike[i].from.Sub(e.seen) <= leeway
		outside := e.seen.Before(a.first) || e.from.After(a.last)
		unrelated := outside && (a.richness == recorded || other.richness == snapshotted)
		if !unrelated && !shown {
			return &e
		}
	}
	return nil
}

// checkOneRun is given a poorer account. A snapshot is no run, and may be taken at any time.
func (a *account) checkOneRun(other *account) error {
	apart := max(other.first.Sub(a.last), a.first.Sub(other.last))
	switch {
	case a.cluster != "" && other.cluster != "" && a.cluster != other.cluster:
		return recording.SeveralRuns(a.used[0], other.used[0],
			"from different clusters: ClusterVersion has another UID in each")
	case apart > origin.MaxPause && other.richness != snapshotted:
		return recording.SeveralRuns(a.used[0], other.used[0], "different runs: they are "+text.Duration(apart)+" apart")
	}
	return nil
}
