package trial

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// obstacleSlack is how far an obstacle's times may be from the truth. A pool's counts lag by less.
const obstacleSlack = 15 * time.Second

// gradeObstacles finds the innocents that a result names, and the planted obstacles that it misses.
func (t *Trial) gradeObstacles(save *simulator.Save, r *result.Result) {
	if len(r.Turns)+len(r.Obstacles) == 0 && len(r.Upgrades) > 0 {
		return // It is of a release that has neither.
	}
	for _, o := range r.Obstacles {
		if o.Reason != result.Awaited && save.Run.Innocent(string(o.Kind), o.Name) {
			t.fault(FalseObstacle, simulator.Case{}, fmt.Sprintf("%s %s (%s)", o.Kind, o.Name, o.Reason))
		}
	}
	for _, planted := range save.Obstacles() {
		from, to := save.Run.Times(planted)
		found := slices.ContainsFunc(r.Obstacles, func(o result.Obstacle) bool {
			return string(o.Kind) == planted.Kind && o.Name == planted.Name && o.Open == to.IsZero() &&
				o.From.Sub(from).Abs() <= obstacleSlack && (o.Open || o.To.Sub(to).Abs() <= obstacleSlack)
		})
		if !found {
			t.fault(MissedObstacle, simulator.Case{}, planted.String())
		}
	}
	if save.Whole() {
		t.gradeChains(save.Links(), r.Obstacles)
	}
}

// gradeChains holds each obstacle to the cause that was planted for it, which must be listed
// before it. A node, a pod or a budget that was given none must be a root.
func (t *Trial) gradeChains(links []simulator.Link, obstacles []result.Obstacle) {
	for i, o := range obstacles {
		if slices.Contains([]string{result.Awaited, "Overdue", "Paused", "NotReported"}, o.Reason) {
			continue // It may be so for another reason at the same time.
		}
		var causes []string
		for _, l := range links {
			if l.Effect == o.ID() && l.From.Add(obstacleSlack).Before(o.To) && o.From.Add(obstacleSlack).Before(l.To) {
				causes = append(causes, l.Cause)
			}
		}
		planted := o.Kind == result.ObstacleNode || o.Kind == result.ObstaclePod || o.Kind == result.ObstacleBudget
		if len(causes) == 0 && planted {
			causes = []string{""}
		}
		listed := o.CausedBy == "" ||
			slices.ContainsFunc(obstacles[:i], func(cause result.Obstacle) bool { return cause.ID() == o.CausedBy })
		if !listed || len(causes) > 0 && !slices.Contains(causes, o.CausedBy) {
			t.fault(MissedObstacle, simulator.Case{}, fmt.Sprintf("%s is put down to %q, not %q", o.ID(), o.CausedBy, causes))
		}
	}
}
