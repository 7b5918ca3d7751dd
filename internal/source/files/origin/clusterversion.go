package origin

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// maxHistory bounds the history, as the cluster-version operator does.
const maxHistory = 100

var (
	namesTarget = regexp.MustCompile(`^(?:Working towards |Unable to apply |Cluster version is |` +
		`Error while reconciling |cluster reached |cluster upgrading to |version/)` +
		`(\d+\.\d+\.\d+[^\s:,]*)`)
	leavesUnfinished = regexp.MustCompile(`^cluster upgrading to \S+ without completing (\d\S*)`)
	pastHalfWay      = regexp.MustCompile(`\((?:[5-9]\d|100)% complete\)`)
	releaseName      = regexp.MustCompile(`^\d+\.\d+\.\d+`)
)

// targetIn returns the release that a change of ClusterVersion names, or "".
func targetIn(c *change) string {
	if match := namesTarget.FindStringSubmatch(c.text); match != nil && c.subject == clusterVersion {
		return match[1]
	}
	return ""
}

// ownVersionChange returns the change of the version that names an operator's release.
func (c *change) ownVersionChange() (versionChange, bool) {
	for _, v := range c.versionChanges() {
		if v.name == "operator" {
			return v, true
		}
	}
	return versionChange{}, false
}

// versionEvents makes up the ClusterVersion, whose history a log does not show.
func (j *Job) versionEvents() []recording.Event {
	edges := j.edges()
	state := &recording.ClusterVersion{Meta: recording.Meta{Name: clusterVersion.name}, History: j.initialHistory(edges)}
	events := []recording.Event{{Time: j.first, Type: recording.Initial, ClusterVersion: state}}
	for i := range j.changes {
		c := &j.changes[i]
		if c.subject != clusterVersion {
			continue
		}
		next := *state
		if len(edges) > 0 && edges[0].index == i {
			next.History, edges = edges[0].extend(next.History), edges[1:]
		}
		// A new message matters here: it can name another operator or target.
		condition := c.condition()
		switch c.topic {
		case progressing:
			next.Progressing = condition
		case failing:
			next.Failing = condition
		case releaseAccepted:
			next.ReleaseAccepted = condition
		default:
			if slices.Equal(next.History, state.History) {
				continue
			}
		}
		state = &next
		events = append(events, recording.Event{Time: c.at, Type: recording.Changed, ClusterVersion: state})
	}
	return events
}

// edge is a change that begins, redirects or completes an upgrade.
type edge struct {
	// index is that of the change.
	index  int
	at     time.Time
	begins bool
	// target is "" if it is unknown.
	target string
}

// edges takes the upgrade test's word only where ClusterVersion has none: the
// test speaks before the cluster acts.
func (j *Job) edges() []edge {
	trustTest := !slices.ContainsFunc(j.changes, func(c change) bool {
		return c.subject == clusterVersion && c.topic == progressing
	})
	var edges []edge
	for i := range j.changes {
		c := &j.changes[i]
		if c.subject != clusterVersion || c.status == recording.Unknown {
			continue
		}
		if c.topic == progressing || c.topic == history || c.topic == upgradeTest && trustTest {
			edges = append(edges, edge{i, c.at, c.status == recording.True, targetIn(c)})
		}
	}
	// An upgrade by image starts before its version is known.
	end, later := len(j.changes), ""
	for i := len(edges) - 1; i >= 0; i-- {
		e := &edges[i]
		if e.begins && e.target == "" {
			moved, _ := commonMove(j.changes[e.index:end], "")
			e.target = cmp.Or(moved.to, later)
		}
		end, later = e.index, e.target
	}
	return edges
}

// extend returns the history after the edge, and leaves its argument as it is.
func (e *edge) extend(entries []recording.HistoryEntry) []recording.HistoryEntry {
	entries = slices.Clone(entries)
	newest := &entries[0]
	sameTarget := e.target == "" || newest.Version == "" || e.target == newest.Version
	if e.begins && newest.Completed || !sameTarget {
		newest.Ended = cmp.Or(newest.Ended, e.at)
		next := recording.HistoryEntry{Version: e.target, Started: e.at}
		entries = slices.Insert(entries[:min(len(entries), maxHistory-1)], 0, next)
		newest = &entries[0]
	}
	if !e.begins && !newest.Completed {
		newest.Completed, newest.Ended = true, e.at
	}
	return entries
}

// initialHistory has the old release and, if the log opens within an upgrade, its target.
func (j *Job) initialHistory(edges []edge) []recording.HistoryEntry {
	first := edge{index: len(j.changes), begins: true}
	if len(edges) > 0 {
		first = edges[0]
	}
	// One operator that moves alone may be an add-on.
	moved, operators := commonMove(j.changes[:first.index], "")
	underWay, target := !first.begins || operators > 1, first.target
	// From 4.22 a new message is logged too, so a first Progressing=True need not be a beginning.
	if len(edges) > 0 && !underWay {
		underWay = (target != "" && moved.to == target) || pastHalfWay.MatchString(j.changes[first.index].text) ||
			j.completesUnmoved(edges)
		moved.to = target
	}
	if underWay && (first.begins || target == "") {
		target = moved.to
	}
	old, _ := commonMove(j.changes, target)
	if len(edges) > 0 {
		if match := leavesUnfinished.FindStringSubmatch(j.changes[first.index].text); match != nil {
			underWay, target = true, match[1]
		}
	}
	if target == "" && !underWay && len(edges) == 0 {
		old = versionChange{}
	}
	entries := []recording.HistoryEntry{{Version: old.from, Completed: true}}
	if underWay {
		entries = slices.Insert(entries, 0, recording.HistoryEntry{Version: target})
	}
	return entries
}

// completesUnmoved reports whether the first upgrade completes at once, with no change
// of any version in between. Then its work was done before the log first tells of it,
// unless it was rolled back before it did any.
func (j *Job) completesUnmoved(edges []edge) bool {
	i := slices.IndexFunc(edges, func(e edge) bool { return !e.begins })
	moves := func(c change) bool { return c.topic == versions }
	redirects := func(e edge) bool { return e.target != edges[0].target }
	return i > 0 && edges[i].at.Sub(edges[0].at) < time.Minute && !slices.ContainsFunc(edges[:i], redirects) &&
		!slices.ContainsFunc(j.changes[edges[0].index:edges[i].index], moves)
}

// commonMove returns the step between releases that the most operators take
// first, and their number. Given a target, any of their versions that reaches it
// counts too, since some do so long before the operator's own.
func commonMove(changes []change, target string) (common versionChange, operators int) {
	counts, moved := map[versionChange]int{}, map[string]bool{}
	for _, c := range changes {
		for _, v := range c.versionChanges() {
			if moved[c.name] || !releaseName.MatchString(v.from) || !releaseName.MatchString(v.to) {
				continue
			}
			if v.name != "operator" && v.to != target {
				continue
			}
			moved[c.name], v.name = true, ""
			counts[v]++
			if counts[v] > operators {
				common, operators = v, counts[v]
			}
		}
	}
	return common, operators
}

// upgradingAt reports whether an upgrade was open at t.
func upgradingAt(version []recording.Event, t time.Time) bool {
	open := false
	for i := range version {
		if e := &version[i]; !e.Time.After(t) {
			open = !e.ClusterVersion.History[0].Completed
		}
	}
	return open
}
