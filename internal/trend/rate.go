package trend

import (
	"fmt"
	"math"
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
	return Rate{
		Estimate: float64(seen) / float64(runs),
		Low:      1 - highestRate(runs-seen, runs, tail), High: highestRate(seen, runs, tail),
	}
}

// RateIfNeverSeen is the highest rate, with 95% confidence, of what none of the runs showed.
func RateIfNeverSeen(runs int) float64 { return highestRate(0, runs, 0.05) }

// highestRate is the one at which so few sightings, or fewer, have only this chance.
func highestRate(seen, runs int, chance float64) float64 {
	switch seen {
	case runs:
		return 1
	case 0:
		return 1 - math.Pow(chance, 1/float64(runs))
	}
	low, high := float64(seen)/float64(runs), 1.0
	for high-low > 1e-12 {
		if middle := (low + high) / 2; atMost(seen, runs, middle) > chance {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// atMost is the binomial chance of so many sightings or fewer, where the rate makes more likely.
func atMost(seen, runs int, rate float64) float64 {
	term := math.Exp(logChoose(runs, seen) + float64(seen)*math.Log(rate) + float64(runs-seen)*math.Log1p(-rate))
	var sum float64
	for k := seen; term > sum*1e-16; k-- {
		sum += term
		term *= float64(k) / float64(runs-k+1) * (1 - rate) / rate
	}
	return sum
}

// logChoose is the logarithm of the number of ways to choose k of n.
func logChoose(n, k int) float64 {
	logFactorial := func(x int) float64 {
		log, _ := math.Lgamma(float64(x + 1))
		return log
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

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
