package trend

import (
	"math"
	"slices"
)

// alpha is the chance of any false alarm that each of the two families of tests,
// rates and durations, is allowed. Together that is 5%.
const alpha = 0.025

// leastHits is how often something must happen before it can be a regression.
const leastHits = 3

// table counts the runs of one kind of cluster. A hit is a failure, or a slow turn.
type table struct {
	runs, hits                 int
	baselineRuns, baselineHits int
}

func (t table) hasBothSides() bool { return t.runs > 0 && t.baselineRuns > 0 }

func (t table) plus(u table) table {
	return table{t.runs + u.runs, t.hits + u.hits, t.baselineRuns + u.baselineRuns, t.baselineHits + u.baselineHits}
}

// test is a one-sided Fisher's exact test, summed over tables so that each run is
// held only against the baseline of its own kind. If nothing changed, a table's hits
// fall on its runs at random, and those outside the baseline are hypergeometric.
type test struct {
	// table is the sum of those that have runs on both sides.
	table
	// tail[k] is the chance of k or more hits outside the baseline.
	tail []float64
}

func newTest(tables []table) test {
	var t test
	chances := []float64{1}
	for _, next := range tables {
		if !next.hasBothSides() {
			continue
		}
		t.table = t.plus(next)
		chances = convolve(chances, next.hypergeometric())
	}
	for k := len(chances) - 2; k >= 0; k-- {
		chances[k] += chances[k+1]
	}
	t.tail = chances
	return t
}

// hypergeometric returns the chance of each number of hits outside the baseline.
func (t table) hypergeometric() []float64 {
	hits := t.hits + t.baselineHits
	all := logChoose(t.runs+t.baselineRuns, hits)
	chances := make([]float64, min(hits, t.runs)+1)
	for k := max(0, hits-t.baselineRuns); k < len(chances); k++ {
		chances[k] = math.Exp(logChoose(t.runs, k) + logChoose(t.baselineRuns, hits-k) - all)
	}
	return chances
}

func convolve(a, b []float64) []float64 {
	sum := make([]float64, len(a)+len(b)-1)
	for i, x := range a {
		if x == 0 {
			continue // Most of a large table's chances underflow.
		}
		for k, y := range b {
			sum[i+k] += x * y
		}
	}
	return sum
}

// p is the test's own p-value.
func (t test) p() float64 {
	if t.hits < leastHits {
		return 1
	}
	return t.tail[t.hits]
}

// chanceOf is how likely the test is to give a p-value of p or less by luck.
func (t test) chanceOf(p float64) float64 {
	const rounding = 1 + 1e-9
	possible := t.tail[min(leastHits, len(t.tail)):]
	i := slices.IndexFunc(possible, func(tail float64) bool { return tail <= p*rounding })
	if i < 0 {
		return 0
	}
	return possible[i]
}

// family is tests that are made together.
type family []test

// corrected bounds the chance that any of the tests gives a p-value of p or less by
// luck. It is Bonferroni's correction for discrete tests: each adds only the chance
// that it really has, so the hundreds of cases that never fail cost no power.
func (f family) corrected(p float64) float64 {
	if p >= 1 {
		return 1
	}
	var sum float64
	for _, t := range f {
		sum += t.chanceOf(p)
	}
	return min(sum, 1)
}
