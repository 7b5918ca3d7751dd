package describe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// slowestShown is how many stages, and how many nodes, the critical path names.
const slowestShown = 3

// CriticalPath says in a few lines where the time of a hop, an index into r.Upgrades, went.
func CriticalPath(r *result.Result, hop int) []string {
	end := r.To
	if hop+1 < len(r.Upgrades) {
		end = r.Upgrades[hop+1].Started
	}
	u := &r.Upgrades[hop]
	lines := []string{phases(u, end)}
	if stages := slowestStages(r, hop); stages != "" {
		lines = append(lines, "slowest stages: "+stages)
	}
	if nodes := slowestNodes(r.Nodes, u.Started, end); nodes != "" {
		lines = append(lines, "slowest nodes: "+nodes)
	}
	return lines
}

func phases(u *result.Upgrade, end time.Time) string {
	if u.Completed.IsZero() {
		return "control plane: not done after " + text.Duration(end.Sub(u.Started))
	}
	line := "control plane: " + text.Duration(u.Completed.Sub(u.Started))
	switch {
	case u.Finished.IsZero():
		line += "; workers: not done " + text.Duration(end.Sub(u.Completed)) + " later"
	case u.Finished.After(u.Completed):
		line += "; workers: " + text.Duration(u.Finished.Sub(u.Completed)) + " more"
	}
	return line
}

// slowestStages names each stage by the operator that held it up longest.
func slowestStages(r *result.Result, hop int) string {
	slowest := map[int]result.Turn{}
	for _, turn := range r.Turns {
		if mayNotHaveBegun(r, &turn) {
			continue
		}
		timed := turn.State == result.TurnDone || turn.State == result.TurnRunning || turn.State == result.TurnCutShort
		if turn.Hop == hop && timed && !turn.Unbounded && turn.LongestSeconds > slowest[turn.Stage].LongestSeconds {
			slowest[turn.Stage] = turn
		}
	}
	stages := slices.SortedFunc(maps.Values(slowest), func(a, b result.Turn) int {
		return cmp.Or(cmp.Compare(b.LongestSeconds, a.LongestSeconds), cmp.Compare(a.Stage, b.Stage))
	})
	var parts []string
	for _, turn := range stages[:min(len(stages), slowestShown)] {
		part := text.Line(turn.Operator, maxName) + " "
		// Most of a wide bracket may have been another's time.
		if turn.ShortestSeconds < turn.LongestSeconds*3/4 {
			part += "up to "
		}
		part += seconds(turn.LongestSeconds)
		if turn.State != result.TurnDone {
			part += " (not done)"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// mayNotHaveBegun reports whether an unfinished turn showed no start, and is not awaited either.
func mayNotHaveBegun(r *result.Result, turn *result.Turn) bool {
	named := func(o result.Obstacle) bool {
		return o.Open && o.Kind == result.ObstacleOperator && o.Name == turn.Operator
	}
	return turn.State == result.TurnRunning && turn.Latest.IsZero() && !slices.ContainsFunc(r.Obstacles, named)
}

func slowestNodes(all []result.NodeUpdate, from, to time.Time) string {
	nodes := slices.DeleteFunc(slices.Clone(all), func(n result.NodeUpdate) bool {
		return n.From.Before(from) || n.From.After(to) || n.TotalSeconds == 0
	})
	slices.SortStableFunc(nodes, func(a, b result.NodeUpdate) int {
		return cmp.Compare(b.TotalSeconds, a.TotalSeconds)
	})
	var parts []string
	for _, n := range nodes[:min(len(nodes), slowestShown)] {
		total, phases := seconds(n.TotalSeconds), "drain "+seconds(n.DrainSeconds)
		if n.Partial {
			total = "at least " + total
		}
		if n.DownSeconds > 0 {
			phases += ", down " + seconds(n.DownSeconds)
		}
		if n.Open {
			phases += ", not done"
		}
		parts = append(parts, fmt.Sprintf("%s %s (%s)", text.Line(n.Name, maxName), total, phases))
	}
	return strings.Join(parts, ", ")
}

func seconds(s float64) string {
	return text.Duration(time.Duration(s * float64(time.Second)).Round(time.Second))
}
