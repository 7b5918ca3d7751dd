package trend

import (
	"cmp"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Durations sums up lengths of time. A percentile is always one of them: the nearest rank.
type Durations struct {
	Timed      int     `json:"timed"`
	P50Seconds float64 `json:"p50Seconds"`
	P95Seconds float64 `json:"p95Seconds"`
	MaxSeconds float64 `json:"maxSeconds"`
	// LimitSeconds is the limit of the longest, or 0 if it had none.
	LimitSeconds float64 `json:"limitSeconds,omitzero"`
}

// TurnTally is one operator's turns.
type TurnTally struct {
	Operator string `json:"operator"`
	Durations
}

// Upgrades counts hops. Its durations are of those that finished.
type Upgrades struct {
	Started    int `json:"started"`
	Finished   int `json:"finished"`
	Superseded int `json:"superseded"`
	// NeverFinished were still under way when their input ended.
	NeverFinished int `json:"neverFinished"`
	// RunsWithout counts the runs that show no upgrade.
	RunsWithout int `json:"runsWithout"`
	Durations
	// ControlPlane is until the ClusterVersion was Completed, which is what upgrade-time limits.
	ControlPlane Durations `json:"controlPlane"`
}

// Seconds writes a length of time for people.
func Seconds(seconds float64) string {
	return text.Duration(time.Duration(seconds * float64(time.Second)))
}

// samples gathers lengths of time.
type samples struct {
	seconds        []float64
	longest, limit float64
}

func (s *samples) add(seconds, limit float64) {
	s.seconds = append(s.seconds, seconds)
	if seconds >= s.longest {
		s.longest, s.limit = seconds, limit
	}
}

func (s *samples) durations() Durations {
	if len(s.seconds) == 0 {
		return Durations{}
	}
	return Durations{len(s.seconds), median(s.seconds), quantile(0.95, s.seconds), s.longest, s.limit}
}

func median(values []float64) float64 { return quantile(0.5, values) }

func quantile(p float64, values []float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

func tallyTurns(runs []*Run) []TurnTally {
	byOperator := map[string]*samples{}
	for _, run := range runs {
		for _, turn := range run.Kept.Turns {
			if byOperator[turn.Operator] == nil {
				byOperator[turn.Operator] = &samples{}
			}
			byOperator[turn.Operator].add(turn.Seconds, turn.LimitSeconds)
		}
	}
	var turns []TurnTally
	for operator, s := range byOperator {
		turns = append(turns, TurnTally{operator, s.durations()})
	}
	slices.SortFunc(turns, func(a, b TurnTally) int {
		return cmp.Or(cmp.Compare(b.ShareOfLimit(), a.ShareOfLimit()), cmp.Compare(b.MaxSeconds, a.MaxSeconds),
			cmp.Compare(a.Operator, b.Operator))
	})
	return turns
}

// ShareOfLimit is how much of the limit the longest took, or 0 if there is none.
func (d Durations) ShareOfLimit() float64 {
	if d.LimitSeconds == 0 {
		return 0
	}
	return d.MaxSeconds / d.LimitSeconds
}

func tallyUpgrades(runs []*Run) Upgrades {
	var u Upgrades
	var s, controlPlane samples
	for _, run := range runs {
		if len(run.Kept.upgrades) == 0 {
			u.RunsWithout++
		}
		for _, hop := range run.Kept.upgrades {
			u.Started++
			if hop.completedSeconds > 0 {
				controlPlane.add(hop.completedSeconds, hop.limitSeconds)
			}
			switch {
			case hop.superseded:
				u.Superseded++
			case hop.finished:
				u.Finished++
				s.add(hop.seconds, 0)
			default:
				u.NeverFinished++
			}
		}
	}
	u.Durations, u.ControlPlane = s.durations(), controlPlane.durations()
	return u
}

func tallyNodes(runs []*Run) Durations {
	var s samples
	for _, run := range runs {
		if run.Kept.slowestNode > 0 {
			s.add(run.Kept.slowestNode, 0)
		}
	}
	return s.durations()
}
