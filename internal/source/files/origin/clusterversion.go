package origin

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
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
	// hasProgress matches what the cluster-version operator says only once it is at work.
	hasProgress = regexp.MustCompile(`^Unable to apply|waiting |\b(?:[2-9]|\d\d+)% complete`)
	releaseName = regexp.MustCompile(`^\d+\.\d+\.\d+`)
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
	old, implied := j.impliedUpgrade(edges)
	installed := []recording.HistoryEntry{{Version: old, Completed: true}}
	state := &recording.ClusterVersion{Meta: recording.Meta{Name: clusterVersion.name}, History: installed}
	events := []recording.Event{{Time: j.first, Type: recording.Initial, ClusterVersion: state}}
	for i := range j.changes {
		c := &j.changes[i]
		if implied != nil && implied.index == i {
			begun := *state
			begun.History = []recording.HistoryEntry{{Version: implied.target}, installed[0]}
			state = &begun
			events = append(events, recording.Event{
				Time: c.at, NotBefore: j.first, Type: recording.Changed, Origin: recording.Inferred, ClusterVersion: state,
			})
		}
		if c.subject != clusterVersion {
			continue
		}
		next := *state
		if len(edges) > 0 && edges[0].index == i {
			next.History, edges = edges[0].extend(next.History), edges[1:]
		}
		// A new message matters here: it can name another operator or target.
		condition := c.asCondition()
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

// impliedUpgrade returns the old release and, if the log shows an upgrade but not its
// beginning, the first sign of it. It began at any time before that.
func (j *Job) impliedUpgrade(edges []edge) (oldRelease string, sign *edge) {
	first := edge{index: len(j.changes), begins: true}
	if len(edges) > 0 {
		first = edges[0]
	}
	// One operator that moves alone may be an add-on.
	moved, operators := commonMove(j.changes[:first.index], "")
	underWay, target := !first.begins || operators > 1, first.target
	// From 4.22 a new message is logged too, so a first Progressing=True need not be a beginning.
	if len(edges) > 0 && !underWay {
		asked := slices.ContainsFunc(j.changes[:first.index], func(c change) bool {
			return c.topic == upgradeTest && c.status == recording.True
		})
		said, lead := j.changes[first.index].text, first.at.Sub(j.first)
		justAfterStart := lead > 0 && lead < time.Minute && strings.Contains(said, "% complete")
		underWay = (target != "" && moved.to == target) || !asked && (justAfterStart || hasProgress.MatchString(said))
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
	if !underWay {
		if len(edges) == 0 {
			return "", nil
		}
		return old.from, nil
	}
	if old.from == target { // That is where a later upgrade starts from.
		old.from = ""
	}
	reachesTarget := func(c change) bool {
		return slices.ContainsFunc(c.versionChanges(), func(v versionChange) bool { return v.to == target })
	}
	if i := slices.IndexFunc(j.changes[:first.index], reachesTarget); i >= 0 {
		first.index = i
	}
	return old.from, &edge{index: first.index, target: target}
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

// upgradingAt reports whether an upgrade was open at t, which is not before the first event.
func upgradingAt(version []recording.Event, t time.Time) bool {
	next := sort.Search(len(version), func(i int) bool { return version[i].Time.After(t) })
	return !version[max(next-1, 0)].ClusterVersion.History[0].Completed
}
