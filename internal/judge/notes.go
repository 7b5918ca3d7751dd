package judge

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// notes says what the verdict rests on besides the events themselves.
func (j *Judge) notes(t *timeline.Timeline) []string {
	notes := slices.Clone(t.Sight.Notes)
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }

	c := &t.Cluster
	if c.Topology == "" {
		add("The input gives no topology, so it is judged as HighlyAvailable (--topology overrides that).")
	}
	if c.Nodes == 0 && len(t.Upgrades) > 0 {
		add("The input gives no node count, so at most %d nodes are assumed (--nodes overrides that).",
			j.Policy.TimeLimit.MaxNodes)
	}
	overruled := func(flag, given, stated string) {
		if given != "" && stated != "" && given != stated {
			add("--%s %s overrides the input, which says %s.", flag, given, stated)
		}
	}
	overruled("topology", j.Overrides.Topology, c.Stated.Topology)
	overruled("platform", j.Overrides.Platform, c.Stated.Platform)
	if j.Overrides.Nodes != 0 && c.Stated.Nodes != 0 {
		overruled("nodes", strconv.Itoa(j.Overrides.Nodes), strconv.Itoa(c.Stated.Nodes))
	}
	watched := t.Sight.Shows(sight.WholeStatus) && t.Sight.Shows(sight.Changes)
	if u := t.LastUpgrade(); watched && u != nil && !u.Finished.IsZero() && u.Closes.After(t.To) {
		add("The input ends after the upgrade finished, but %s before its window closes.",
			text.Duration(u.Closes.Sub(t.To)))
	}
	unfollowed := func(u *timeline.Upgrade) bool { return u.WorkersUnfollowed }
	if t.Cluster.Hosted() && slices.ContainsFunc(t.Upgrades, unfollowed) {
		add("Workers were not followed: neither pools nor nodes show their update, " +
			"so the upgrade counts as finished without them.")
	}
	if paused := t.PoolsWithWork(true); len(paused) > 0 && len(t.Upgrades) > 0 {
		add("Paused with work pending, and so not part of this verdict: pool %s.", text.List(paused, 5))
	}
	for _, kind := range []recording.Kind{recording.KindPool, recording.KindPod, recording.KindBudget} {
		if present, why := t.Sight.Watched(kind); !present && why != "" {
			add("%ss were not watched: %s.", kind, why)
		}
	}
	if unwatched := slices.Sorted(maps.Keys(t.Sight.UnwatchedNamespaces)); len(unwatched) > 0 {
		add("Pods were not watched in %s: %s.", text.List(unwatched, 3), t.Sight.UnwatchedNamespaces[unwatched[0]])
	}
	if absent := j.unreportedConditions(t); len(absent) > 0 {
		add("The policy has rules about conditions that no operator reported: %s.", text.List(absent, 5))
	}
	if t.Sight.End != nil && t.Sight.End.CommandFailure != "" {
		add("COMMAND failed: %s.", t.Sight.End.CommandFailure)
	}
	return notes
}

func (j *Judge) unreportedConditions(t *timeline.Timeline) []string {
	wanted := j.Policy.Conditions()
	if len(wanted) == 0 {
		return nil
	}
	reported, whole := t.ConditionTypes()
	reported = append(reported, sight.Unavailable.Type, sight.Degraded.Type, sight.Progressing.Type)
	return slices.DeleteFunc(wanted, func(condition string) bool { return !whole || slices.Contains(reported, condition) })
}
