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
}
