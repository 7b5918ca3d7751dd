package trend

import (
	"fmt"

	"gonum.org/v1/gonum/mathext"
)

// Rate is a share of runs, with its 95% Clopper-Pearson interval.
type Rate struct {
	Estimate float64 `json:"rate"`
	Low      float64 `json:"rateLow"`
	High     float64 `json:"rateHigh"`
}

// RateOf is the rate of what was seen in some of at least one run.
func RateOf(seen, runs int) Rate {
	const tail = 0.025
	k, n := float64(seen), float64(runs)
	r := Rate{Estimate: k / n, High: 1}
	if seen > 0 {
		r.Low = mathext.InvRegIncBeta(k, n-k+1, tail)
	}
	if seen < runs {
		r.High = mathext.InvRegIncBeta(k+1, n-k, 1-tail)
	}
	return r
}

// RateIfNeverSeen is the highest rate, with 95% confidence, of what none of the runs showed.
func RateIfNeverSeen(runs int) float64 { return mathext.InvRegIncBeta(1, float64(runs), 0.95) }

// Percent writes a share, and never rounds it to none or to all.
func Percent(share float64) string {
	switch {
	case 0 < share && share < 0.01:
		return "<1%"
	case 0.99 < share && share < 1:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
