package output

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/outline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// pressingShare is how much of its limit something must have used for the text to show it.
const pressingShare = 0.5

var durationsHeader = []string{"Of", "Timed", "Median", "Baseline", "95th", "Longest", "Nearest its limit", "Over"}

// timed is one row of the durations.
type timed struct {
	name string
	trend.Durations
	// baseline is the baseline's median, or 0.
	baseline  float64
	regressed bool
	// of returns one run's length and limit, in seconds. The length is 0 if it was not timed.
	of func(*trend.Summary) (seconds, limit float64)
}

// timings has what regressed first, then the whole upgrade's parts, and then the operators nearest their limits.
func timings(r *trend.Report) []timed {
	before := r.Baseline
	if before == nil {
		before = &trend.Tally{}
	}
	all := []timed{
		{"whole upgrade", r.Upgrades.Durations, before.Upgrades.P50Seconds, false, (*trend.Summary).WholeUpgrade},
		{"control plane", r.Upgrades.ControlPlane, before.Upgrades.ControlPlane.P50Seconds, false,
			(*trend.Summary).ControlPlane},
		{"slowest node", r.SlowestNodes, before.SlowestNodes.P50Seconds, false, (*trend.Summary).SlowestNode},
	}
	var slower []timed
	for _, turn := range r.Turns {
		t := timed{name: turn.Operator, Durations: turn.Durations}
		t.of = func(s *trend.Summary) (seconds, limit float64) { return s.TurnOf(turn.Operator) }
		if i := slices.IndexFunc(before.Turns, func(b trend.TurnTally) bool { return b.Operator == t.name }); i >= 0 {
			t.baseline = before.Turns[i].P50Seconds
		}
		if t.regressed = hasRegressed(r, trend.Key{Rule: "time-limit", Operator: t.name}, trend.Slower); t.regressed {
			slower = append(slower, t)
		} else {
			all = append(all, t)
		}
	}
	return slices.DeleteFunc(append(slower, all...), func(t timed) bool { return t.Timed == 0 })
}

// cells are in the order of durationsHeader.
func (t timed) cells() []string {
	var baseline, nearest, over string
	if t.baseline > 0 {
		baseline = trend.Seconds(t.baseline)
	}
	if t.LimitSeconds > 0 {
		nearest = fmt.Sprintf("%.0f%% of %s", 100*t.ShareOfLimit, trend.Seconds(t.LimitSeconds))
		over = strconv.Itoa(t.Over)
	}
	return []string{
		t.name, strconv.Itoa(t.Timed), trend.Seconds(t.P50Seconds), baseline, trend.Seconds(t.P95Seconds),
		trend.Seconds(t.MaxSeconds), nearest, over,
	}
}

// pressingDurations leaves to the page those that are far under their limits.
func pressingDurations(r *trend.Report) outline.Section {
	s := outline.Section{Title: "Durations that grew, or used half of their limit", Header: durationsHeader}
	for _, t := range timings(r) {
		if t.regressed || t.ShareOfLimit >= pressingShare {
			s.Rows = append(s.Rows, t.cells())
		}
	}
	return s
}

func probes(r *trend.Report) outline.Section {
	s := outline.Section{
		Title:  "Time that probes were down",
		Header: []string{"Probe", "Runs", "Disrupted", "Median", "Baseline", "95th", "Most"},
	}
	for _, p := range r.Probes {
		baseline := ""
		if r.Baseline != nil {
			if i := slices.IndexFunc(r.Baseline.Probes, func(b trend.ProbeTally) bool { return b.Name == p.Name }); i >= 0 {
				baseline = trend.Seconds(r.Baseline.Probes[i].P50Seconds)
			}
		}
		s.Rows = append(s.Rows, []string{
			p.Name, strconv.Itoa(p.Timed), strconv.Itoa(p.Disrupted), trend.Seconds(p.P50Seconds), baseline,
			trend.Seconds(p.P95Seconds), trend.Seconds(p.MaxSeconds),
		})
	}
	return s
}
