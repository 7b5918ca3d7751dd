package exceptionlist

import (
	"math"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Uncovered returns, for each finding of a case, the parts of its reasons that no entry
// excuses. A finding with no reason has the one part "".
func (l List) Uncovered(r *result.Result, c *result.Case) [][]string {
	judge := newCaseJudge(r, l.bySubject()[subject{c.Rule, c.Operator}])
	parts := make([][]string, len(c.Findings))
	for i, f := range c.Findings {
		parts[i] = reasonsOf(judge.mark(&f))
	}
	return parts
}

// Covered returns the parts of the finding's reasons that the entry is about,
// whatever other entries say. It is empty outside the entry's scope. If only
// maxDuration or persistent keeps the entry from excusing them, tooLong is set,
// unless that is in doubt, as when the finding still has time to clear.
func (e *Entry) Covered(f *result.Finding, cluster *result.Cluster) (parts []string, tooLong bool) {
	unlimited := *e
	unlimited.MaxDuration, unlimited.Persistent = 0, true
	if !unlimited.fit(f, cluster).within() {
		return nil, false
	}
	parts = reasonsOf(slices.DeleteFunc(symptomsOf(f), func(s symptom) bool { return !e.covers(s) }))
	return parts, len(parts) > 0 && e.fit(f, cluster).excluded
}

// AppliesTo reports whether the run is known to be of the entry's releases and
// clusters, had an upgrade if it needs one, and was over before the entry expired.
func (e *Entry) AppliesTo(r *result.Result) bool {
	return !e.ExpiredAt(r.To) &&
		(e.During != DuringUpgrade || len(r.Upgrades) > 0) &&
		(len(e.Releases) == 0 || slices.ContainsFunc(r.Cluster.Releases, e.Releases.Contains)) &&
		missesCluster("topology", e.Topologies, r.Cluster.Topology) == miss{} &&
		missesCluster("platform", e.Platforms, r.Cluster.Platform) == miss{} &&
		missesCluster("architecture", e.Architectures, r.Cluster.Architectures...) == miss{}
}

// Headroom is the maxDuration to propose for findings this long: half as much
// again, up to the next whole minute.
func Headroom(longest time.Duration) time.Duration {
	// A bogus timestamp can make a finding as long as a duration gets.
	if longest > math.MaxInt64/2 {
		return math.MaxInt64
	}
	return max(time.Minute, (longest + longest/2 + time.Minute - 1).Truncate(time.Minute))
}

func reasonsOf(symptoms []symptom) []string {
	reasons := make([]string, len(symptoms))
	for i, s := range symptoms {
		reasons[i] = s.reason
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}
