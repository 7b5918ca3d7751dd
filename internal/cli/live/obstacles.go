package live

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// maxWarnings keeps hundreds of budgets from flooding the log.
const maxWarnings = 25

// obstacleNews tells of each obstacle when it appears, and when it clears.
type obstacleNews struct {
	// open are those that were told of and have not cleared, in the order told.
	open []result.Obstacle
	// told counts the times that each object has been told of.
	told map[string]int
	// phase is the one in which they were open. What is in the way of the next upgrade,
	// such as Upgradeable=False, is no obstacle once that has begun, but it has not cleared.
	phase status.Phase
}

func sameObstacle(a *result.Obstacle) func(result.Obstacle) bool {
	return func(b result.Obstacle) bool { return a.Kind == b.Kind && a.Name == b.Name && a.Reason == b.Reason }
}

// warnings says what is in the way before COMMAND starts.
func (n *obstacleNews) warnings(j *judge.Judgement) []item {
	s := status.Of(j)
	var items []item
	for i := range s.Obstacles[:min(len(s.Obstacles), maxWarnings)] {
		items = append(items, item{result.Inconclusive, "warning", status.Sentence(&s.Obstacles[i])})
	}
	if more := len(s.Obstacles) - maxWarnings; more > 0 {
		rest := fmt.Sprintf("and %d more; see `upgrade-monitor status`", more)
		items = append(items, item{result.Inconclusive, "warning", rest})
	}
	for _, u := range s.Unchecked {
		if u.Kind == recording.KindBudget {
			items = append(items, item{result.Skip, "not checked", u.String()})
		}
	}
	// Budgets were read for this moment only, so their end will not be seen.
	n.open = slices.DeleteFunc(s.Obstacles, func(o result.Obstacle) bool { return o.Kind == result.ObstacleBudget })
	n.phase = s.Phase
	return items
}

func (n *obstacleNews) since(j *judge.Judgement) []item {
	if n.told == nil {
		n.told = map[string]int{}
	}
	present, phase := inTheWay(j), status.PhaseOf(j.Timeline)
	subjects := map[string][]result.Obstacle{}
	for _, o := range present {
		subjects[describe.ObstacleName(&o)] = append(subjects[describe.ObstacleName(&o)], o)
	}

	var items []item
	var still []result.Obstacle
	known := map[string][]result.Obstacle{}
	for _, o := range n.open {
		subject := describe.ObstacleName(&o)
		if slices.ContainsFunc(subjects[subject], sameObstacle(&o)) {
			still, known[subject] = append(still, o), append(known[subject], o)
		} else if len(subjects[subject]) == 0 && (phase == n.phase) {
			lasted := text.Duration(j.To.Sub(o.From).Round(time.Second))
			items = append(items, item{result.Pass, "cleared", subject + ", after " + lasted})
		}
	}
	for _, o := range present {
		subject := describe.ObstacleName(&o)
		isKnown := slices.ContainsFunc(known[subject], sameObstacle(&o))
		if isKnown || n.told[subject] >= maxToldPerCase || hasOpenFinding(j, &o) {
			continue
		}
		n.told[subject]++
		still = append(still, o)
		items = append(items, item{result.Inconclusive, "obstacle", status.Sentence(&o)})
	}
	n.open, n.phase = still, phase
	return items
}

// hasOpenFinding reports whether the obstacle is an operator whose violation has a line of its own.
func hasOpenFinding(j *judge.Judgement, o *result.Obstacle) bool {
	isOpen := func(f result.Finding) bool { return f.Open }
	return o.Kind == result.ObstacleOperator && slices.ContainsFunc(j.Cases, func(c result.Case) bool {
		return c.Operator == o.Name && !provisional(&c) && slices.ContainsFunc(c.Findings, isOpen)
	})
}
