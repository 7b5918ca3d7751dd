package judge

import (
	"cmp"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func upgrades(t *timeline.Timeline) []result.Upgrade {
	var all []result.Upgrade
	for _, u := range t.Upgrades {
		all = append(all, result.Upgrade{
			FromVersion: u.FromVersion, ToVersion: u.ToVersion, Kind: t.KindOf(u),
			Started: u.Opened, Completed: u.Completed, Finished: u.Finished, Superseded: u.Superseded,
		})
	}
	return all
}

func nodeUpdates(t *timeline.Timeline) []result.NodeUpdate {
	var all []result.NodeUpdate
	for _, work := range t.NodeWork() {
		all = append(all, work.NodeUpdate)
	}
	return all
}

func (j *Judge) turns(t *timeline.Timeline) []result.Turn {
	var all []result.Turn
	for _, o := range t.Operators {
		for _, turn := range o.Turns {
			entry := result.Turn{
				Operator: o.Name, Hop: slices.Index(t.Upgrades, turn.Upgrade), Stage: o.Stage + 1,
				State: turn.State, Earliest: turn.Earliest, Latest: turn.Latest, End: turn.End,
				ShortestSeconds: turn.Shortest.Seconds(), LongestSeconds: turn.Longest.Seconds(),
				Unbounded: turn.Unbounded != nil,
			}
			if turn.Upgrade.PeakNodes <= j.Policy.TimeLimit.MaxNodes {
				entry.LimitSeconds = j.Policy.Limit(o.Name).Seconds()
			}
			all = append(all, entry)
		}
	}
	slices.SortStableFunc(all, func(a, b result.Turn) int {
		return cmp.Or(cmp.Compare(a.Hop, b.Hop), cmp.Compare(a.Stage, b.Stage))
	})
	return all
}
