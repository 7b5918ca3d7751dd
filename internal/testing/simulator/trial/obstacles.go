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

// gradeObstacles takes back a grade that is no fault, if the result names an innocent or misses a planted obstacle.
func (t *Trial) gradeObstacles(save *simulator.Save, r *result.Result) {
	if len(r.Turns)+len(r.Obstacles) == 0 && len(r.Upgrades) > 0 {
		return // It is of a release that has neither.
	}
	var innocent, missed []string
	for _, o := range r.Obstacles {
		if o.Reason != result.Awaited && save.Run.Innocent(string(o.Kind), o.Name) {
			innocent = append(innocent, fmt.Sprintf("%s %s (%s)", o.Kind, o.Name, o.Reason))
		}
	}
	for _, planted := range save.Obstacles() {
		from, to := save.Run.Times(planted)
		found := slices.ContainsFunc(r.Obstacles, func(o result.Obstacle) bool {
			return string(o.Kind) == planted.Kind && o.Name == planted.Name && !o.Open &&
				o.From.Sub(from).Abs() <= obstacleSlack && o.To.Sub(to).Abs() <= obstacleSlack
		})
		if !found {
			missed = append(missed, planted.String())
		}
	}
	switch {
	case t.Grade.Wrong():
		return
	case len(innocent) > 0:
		t.Grade, t.Why = FalseObstacle, summary(innocent)
	case len(missed) > 0:
		t.Grade, t.Why = MissedObstacle, summary(missed)
	}
}
