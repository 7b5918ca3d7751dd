package trend

import (
	"maps"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// ProbeTally is how long one probe was down, in each run in which it worked.
type ProbeTally struct {
	Name string `json:"name"`
	// Disrupted counts the runs in which it had an outage.
	Disrupted int `json:"disrupted"`
	Durations
}

// disruptions has each probe's seconds down. One that never succeeded has measured nothing.
func disruptions(r *result.Result) map[string]float64 {
	if len(r.Probes) == 0 {
		return nil
	}
	seconds := map[string]float64{}
	for _, p := range r.Probes {
		if p.NeverUp == "" {
			seconds[name(p.Name)] = p.DisruptionSeconds
		}
	}
	return seconds
}

func tallyProbes(runs []*Run) []ProbeTally {
	byName := map[string][]float64{}
	for _, run := range runs {
		for probe, seconds := range run.Kept.disruptions {
			byName[probe] = append(byName[probe], seconds)
		}
	}
	var probes []ProbeTally
	for _, probe := range slices.Sorted(maps.Keys(byName)) {
		tally := ProbeTally{Name: probe, Durations: (&samples{seconds: byName[probe]}).durations()}
		for _, seconds := range byName[probe] {
			if seconds > 0 {
				tally.Disrupted++
			}
		}
		probes = append(probes, tally)
	}
	return probes
}
