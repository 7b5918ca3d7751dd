package status

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Progress is how far the operators and the pools are.
type Progress struct {
	// Operators is nil unless an upgrade is under way, or finished within the input.
	Operators *Operators `json:"operators,omitempty"`
	Pools     []Pool     `json:"pools,omitempty"`
}

// Operators counts those of the release whose versions show the upgrade.
type Operators struct {
	Done  int `json:"done"`
	Total int `json:"total"`
	// Partial is set if both counts may be too low: a log shows only the operators that changed.
	Partial bool `json:"partial,omitzero"`
	// Updating has the one that may be nearest to its limit first.
	Updating []Turn `json:"updating,omitempty"`
}

// Turn is an operator's, that has come and is not over.
type Turn struct {
	Operator string `json:"name"`
	// ShortestSeconds and LongestSeconds bracket its length so far. LongestSeconds is 0 if nothing bounds it.
	ShortestSeconds float64 `json:"shortestSeconds"`
	LongestSeconds  float64 `json:"longestSeconds,omitzero"`
	LimitSeconds    float64 `json:"limitSeconds"`
	// StartUnseen is set if it may have begun out of sight, so that LongestSeconds may be far too much.
	StartUnseen bool `json:"startUnseen,omitzero"`
}

// Share is how much of its limit the turn has used: by the longest reading, so that
// an overrun comes as no surprise, but by the shortest if its start was not seen.
func (t Turn) Share() float64 {
	if t.StartUnseen {
		return t.ShortestSeconds / t.LimitSeconds
	}
	return t.LongestSeconds / t.LimitSeconds
}

// Pool is a MachineConfigPool that has machines.
type Pool struct {
	Name     string `json:"name"`
	Machines int    `json:"machines"`
	Updated  int    `json:"updated"`
	// Pending is set, and Updated is 0, while an upgrade has yet to give it its work.
	Pending bool `json:"pending,omitzero"`
	Paused  bool `json:"paused,omitzero"`
	// Updating has the node that has been longest in its step first.
	Updating []Node `json:"updating,omitempty"`
}

// Node is one that is being updated.
type Node struct {
	Name string            `json:"name"`
	Step timeline.NodeStep `json:"step"`
	// Since is when the step began, or zero if that is not known.
	Since time.Time `json:"since,omitzero"`
}

// ProgressOf returns the progress at the end of what was judged.
func ProgressOf(j *judge.Judgement) Progress {
	return Progress{Operators: operators(j), Pools: pools(j.Timeline)}
}

func operators(j *judge.Judgement) *Operators {
	t := j.Timeline
	u := t.LastUpgrade()
	if u == nil {
		return nil
	}
	all := Operators{Partial: !t.Sight.Shows(sight.WholeStatus)}
	counted := []result.TurnState{result.TurnWaiting, result.TurnRunning, result.TurnDone}
	if all.Partial && u.Completed.IsZero() {
		counted = append(counted, result.TurnUnshown)
		if !t.Cluster.Hosted() && t.Operator(sight.MachineConfig) == nil {
			all.Total++
		}
	}
	awaited := t.AwaitedOperators(u)
	for _, o := range t.Operators {
		turn := o.TurnIn(u)
		if turn == nil || !slices.Contains(counted, turn.State) {
			continue
		}
		all.Total++
		if turn.State == result.TurnDone {
			all.Done++
		}
		// A log does not show that a turn has come, so there it takes a sign of work.
		if turn.State == result.TurnRunning && (!all.Partial || slices.Contains(awaited, o)) {
			all.Updating = append(all.Updating, running(t, o.Name, turn, j.Policy.Limit(o.Name)))
		}
	}
	if all.Total == 0 {
		return nil
	}
	slices.SortStableFunc(all.Updating, func(a, b Turn) int { return cmp.Compare(b.Share(), a.Share()) })
	return &all
}

func running(t *timeline.Timeline, operator string, turn *timeline.Turn, limit time.Duration) Turn {
	r := Turn{
		Operator: operator, ShortestSeconds: turn.Shortest.Seconds(), LimitSeconds: limit.Seconds(),
		StartUnseen: !t.Sight.Shows(sight.Changes) || turn.Earliest.Before(t.From) ||
			turn.Blurred || turn.Unbounded != nil,
	}
	if !turn.Upgrade.Undated || turn.Earliest.After(turn.Upgrade.Opened) {
		longest := max(turn.Longest, turn.Shortest, t.To.Sub(turn.Earliest))
		if !t.Sight.Shows(sight.Changes) {
			longest = max(longest, t.To.Sub(turn.Upgrade.Opened))
		}
		r.LongestSeconds = longest.Seconds()
	}
	return r
}

func pools(t *timeline.Timeline) []Pool {
	updating := map[string][]Node{}
	for _, n := range t.Nodes {
		if step, since := n.LastStep(); step != "" {
			pool := n.Last().Pool()
			updating[pool] = append(updating[pool], Node{n.Name, step, since})
		}
	}
	var all []Pool
	for _, p := range t.Pools {
		state := p.Last()
		if state == nil || state.Machines == nil || *state.Machines == 0 {
			continue
		}
		pool := Pool{
			Name: p.Name, Machines: *state.Machines, Updated: state.UpdatedMachines, Paused: state.Paused,
			Updating: updating[p.Name],
		}
		if t.AwaitsUpgrade(p) && len(pool.Updating) == 0 {
			pool.Pending, pool.Updated = true, 0
		}
		slices.SortStableFunc(pool.Updating, func(a, b Node) int { return a.Since.Compare(b.Since) })
		all = append(all, pool)
	}
	return all
}
