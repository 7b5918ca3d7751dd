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
	// open are those that were told of and have not cleared.
	open []result.Obstacle
	// told counts the times that each object has been told of.
	told map[string]int
	// phase is the one in which they were open. What is in the way of the next upgrade,
	// such as Upgradeable=False, is no obstacle once that has begun, but it has not cleared.
	phase status.Phase
}

// covers reports whether what was told of an object still says it all. It does not
// once the upgrade has come to wait for what was only aside.
func covers(told, present *result.Obstacle) bool {
	return told.Reason == present.Reason && (!told.Aside || present.Aside)
}

func obstacleItem(o *result.Obstacle) item {
	if o.Aside {
		return item{result.Inconclusive, "warning", status.Sentence(o) + " (" + describe.Aside + ")"}
	}
	return item{result.Inconclusive, "obstacle", status.Sentence(o)}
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
	items := n.cleared(j, present, phase)

	told := bySubject(n.open)
	var open []result.Obstacle
	for _, o := range present {
		subject := describe.ObstacleName(&o)
		i := slices.IndexFunc(told[subject], func(before result.Obstacle) bool { return covers(&before, &o) })
		if i >= 0 {
			open = append(open, told[subject][i])
		} else if n.told[subject] < maxToldPerCase && !hasOpenFinding(j, &o) {
			n.told[subject]++
			open, items = append(open, o), append(items, obstacleItem(&o))
		}
	}
	n.open, n.phase = open, phase
	return items
}

// cleared has one line for each object that was told of, and with which nothing is wrong any more.
func (n *obstacleNews) cleared(j *judge.Judgement, present []result.Obstacle, phase status.Phase) []item {
	if phase != n.phase {
		if n.phase != status.Upgrading {
			return nil
		}
		// A finished upgrade drops its brief obstacles, whether or not they have cleared.
		present = j.InTheWay()
	}
	var items []item
	skipped := bySubject(present)
	for _, o := range n.open {
		subject := describe.ObstacleName(&o)
		if len(skipped[subject]) == 0 {
			lasted := text.Duration(j.To.Sub(o.From).Round(time.Second))
			items = append(items, item{result.Pass, "cleared", subject + ", after " + lasted})
			skipped[subject] = append(skipped[subject], o)
		}
	}
	return items
}

func bySubject(obstacles []result.Obstacle) map[string][]result.Obstacle {
	subjects := map[string][]result.Obstacle{}
	for _, o := range obstacles {
		subject := describe.ObstacleName(&o)
		subjects[subject] = append(subjects[subject], o)
	}
	return subjects
}

// hasOpenFinding reports whether the obstacle is an operator whose violation has a line of its own.
func hasOpenFinding(j *judge.Judgement, o *result.Obstacle) bool {
	isOpen := func(f result.Finding) bool { return f.Open }
	return o.Kind == result.ObstacleOperator && slices.ContainsFunc(j.Cases, func(c result.Case) bool {
		return c.Operator == o.Name && !provisional(&c) && slices.ContainsFunc(c.Findings, isOpen)
	})
}
