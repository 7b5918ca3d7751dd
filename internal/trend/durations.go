package trend

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Durations sums up lengths of time. A percentile is always one of them: the nearest rank.
type Durations struct {
	Timed      int     `json:"timed"`
	P50Seconds float64 `json:"p50Seconds"`
	P95Seconds float64 `json:"p95Seconds"`
	MaxSeconds float64 `json:"maxSeconds"`
	// Each run has its own limit, or none. ShareOfLimit is the most that any used of its
	// own, LimitSeconds is that run's limit, and Over counts those that went beyond theirs.
	ShareOfLimit float64 `json:"shareOfLimit,omitzero"`
	LimitSeconds float64 `json:"limitSeconds,omitzero"`
	Over         int     `json:"overLimit,omitzero"`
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
	seconds []float64
	against Durations
}

func (s *samples) add(seconds, limit float64) {
	s.seconds = append(s.seconds, seconds)
	if limit == 0 {
		return
	}
	if seconds > limit {
		s.against.Over++
	}
	if seconds/limit >= s.against.ShareOfLimit {
		s.against.ShareOfLimit, s.against.LimitSeconds = seconds/limit, limit
	}
}

func (s *samples) durations() Durations {
	d := s.against
	if d.Timed = len(s.seconds); d.Timed > 0 {
		d.P50Seconds, d.P95Seconds, d.MaxSeconds = median(s.seconds), quantile(0.95, s.seconds), slices.Max(s.seconds)
	}
	return d
}

func median(values []float64) float64 { return quantile(0.5, values) }

func quantile(p float64, values []float64) float64 {
	return slices.Sorted(slices.Values(values))[int(math.Ceil(p*float64(len(values))))-1]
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
		return cmp.Or(cmp.Compare(b.ShareOfLimit, a.ShareOfLimit), cmp.Compare(b.MaxSeconds, a.MaxSeconds),
			cmp.Compare(a.Operator, b.Operator))
	})
	return turns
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

// WholeUpgrade is how long the run's longest finished hop took, in seconds. It has no limit.
func (s *Summary) WholeUpgrade() (seconds, limit float64) {
	for _, hop := range s.upgrades {
		seconds = max(seconds, hop.seconds)
	}
	return seconds, 0
}

// ControlPlane is how long the run's slowest hop took to complete, and its limit.
func (s *Summary) ControlPlane() (seconds, limit float64) {
	for _, hop := range s.upgrades {
		if hop.completedSeconds > seconds {
			seconds, limit = hop.completedSeconds, hop.limitSeconds
		}
	}
	return seconds, limit
}

// SlowestNode is the run's longest node update. It has no limit.
func (s *Summary) SlowestNode() (seconds, limit float64) { return s.slowestNode, 0 }

// TurnOf is the operator's longest turn in the run, and its limit.
func (s *Summary) TurnOf(operator string) (seconds, limit float64) {
	for _, turn := range s.Turns {
		if turn.Operator == operator && turn.Seconds > seconds {
			seconds, limit = turn.Seconds, turn.LimitSeconds
		}
	}
	return seconds, limit
}
