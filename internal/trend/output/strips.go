package output

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// A strip is a picture of this width, with the limit at the same place in each.
// A turn that would lie beyond the end is drawn there.
const (
	stripWidth = 1000
	limitAt    = 800
)

// strip is one row of the durations. Only an operator's has ticks.
type strip struct {
	Name      string
	Regressed bool
	Figures   []string
	HasLimit  bool
	// Baseline, Within and Over are SVG paths with a tick for each turn.
	Baseline, Within, Over string
}

func newStrips(r *trend.Report, runs []*trend.Run) []strip {
	var strips []strip
	add := func(name string, d trend.Durations) {
		if d.Timed > 0 {
			strips = append(strips, strip{Name: name, Figures: durations(d)})
		}
	}
	add("Whole upgrade", r.Upgrades.Durations)
	add("Control plane", r.Upgrades.ControlPlane)
	add("Slowest node", r.SlowestNodes)
	regressed := func(t trend.TurnTally) bool {
		return hasRegressed(r, trend.Key{Rule: "time-limit", Operator: t.Operator}, trend.Slower)
	}
	turns := regressedFirst(r.Turns, regressed)
	for _, t := range turns[:min(len(turns), stripsDrawn)] {
		s := strip{
			Name: t.Operator, Regressed: regressed(t), Figures: durations(t.Durations), HasLimit: t.LimitSeconds > 0,
		}
		s.draw(t, runs)
		strips = append(strips, s)
	}
	return strips
}

func (s *strip) draw(t trend.TurnTally, runs []*trend.Run) {
	baseline, within, over := ticks{}, ticks{}, ticks{}
	for _, run := range runs {
		for _, turn := range run.Kept.Turns {
			if turn.Operator != t.Operator {
				continue
			}
			x := int(min(limitAt*turn.Seconds/cmp.Or(t.LimitSeconds, t.MaxSeconds, 1), stripWidth))
			switch {
			case run.Baseline:
				baseline[x] = true
			case s.HasLimit && turn.Seconds > t.LimitSeconds:
				over[x] = true
			default:
				within[x] = true
			}
		}
	}
	s.Baseline, s.Within, s.Over = baseline.path("14v5"), within.path("2v11"), over.path("2v11")
}

// ticks is a set of places along a strip.
type ticks map[int]bool

func (t ticks) path(stroke string) string {
	var path strings.Builder
	for _, x := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&path, "M%d %s", x, stroke)
	}
	return path.String()
}
