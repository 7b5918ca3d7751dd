package nightly

import (
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// The comparison that is simulated.
const (
	runs         = 20
	baselineRuns = 100
	flakyCases   = 20
	flakyRate    = 0.05
	risenRate    = 0.5
	lossRate     = 0.1
)

// Score is how a rule did, as shares of the comparisons.
type Score struct {
	// FalseAlarms are comparisons in which nothing changed, and the rule did not pass.
	FalseAlarms float64
	// AlarmsWithLosses are the same where a tenth of both sides' runs cannot be read.
	AlarmsWithLosses float64
	// Found are those in which one case rose, and the rule named it.
	Found float64
}

// Simulate compares 20 runs with 100, with 20 cases that fail 5% of the time: for
// each seed once with no change, and once with one of them risen to 50%. It scores
// trend, and Sippy's rule on the same runs. The seeds count up from first.
func Simulate(first uint64, seeds int) (ours, sippy Score) {
	flaky := slices.Repeat([]float64{flakyRate}, flakyCases)
	risen := append([]float64{risenRate}, flaky[1:]...)
	planted := trend.Key{Rule: "degraded", Operator: Operator(0)}
	count := func(share *float64, happened bool) {
		if happened {
			*share += 1 / float64(seeds)
		}
	}
	for seed := range seeds {
		random := rand.New(rand.NewPCG(first+uint64(seed), 0))
		baseline := Job{Baseline: true, Degraded: flaky}.Runs(random, baselineRuns)

		night := Job{Degraded: flaky}.Runs(random, runs)
		count(&ours.AlarmsWithLosses, losing(random, slices.Concat(baseline, night)).Verdict != result.Pass)

		same := Compare(baseline, night)
		count(&ours.FalseAlarms, same.Verdict != result.Pass || len(same.Regressions) > 0)
		count(&sippy.FalseAlarms, len(bySippy(same)) > 0)

		worse := Compare(baseline, Job{Degraded: risen}.Runs(random, runs))
		count(&ours.Found, slices.ContainsFunc(worse.Regressions, func(r trend.Regression) bool {
			return r.Key == planted
		}))
		count(&sippy.Found, slices.Contains(bySippy(worse), planted))
	}
	return ours, sippy
}

// Compare is the trend of these runs, of which some are a baseline.
func Compare(runs ...[]trend.Run) *trend.Report {
	return trend.New(slices.Concat(runs...), nil, trend.Options{Compare: true})
}

// losing is the trend of the runs if some of them cannot be read.
func losing(random *rand.Rand, all []trend.Run) *trend.Report {
	var read []trend.Run
	var skipped []trend.Skipped
	for _, run := range all {
		if random.Float64() < lossRate {
			skipped = append(skipped, trend.Skipped{Kind: trend.Broken, Baseline: run.Baseline, Unjudged: 1})
		} else {
			read = append(read, run)
		}
	}
	return trend.New(read, skipped, trend.Options{Compare: true})
}

// bySippy returns the cases that failed 3 times or more, whose pass rate fell by
// over 5 points, and for which Fisher's exact test gives 95%, each taken alone.
func bySippy(r *trend.Report) []trend.Key {
	var regressed []trend.Key
	for _, now := range r.Cases {
		if now.Failed < 3 {
			continue
		}
		before := r.Baseline.Cases[slices.IndexFunc(r.Baseline.Cases, func(c trend.CaseTally) bool {
			return c.Key == now.Key
		})]
		if now.Estimate-before.Estimate > 0.05 && fisher(now, before) < 0.05 {
			regressed = append(regressed, now.Key)
		}
	}
	return regressed
}

// fisher is the one-sided p-value, worked out apart from trend's.
func fisher(now, before trend.CaseTally) float64 {
	choose := func(n, k int) float64 {
		ways, _ := new(big.Int).Binomial(int64(n), int64(k)).Float64()
		return ways
	}
	failures, all := now.Failed+before.Failed, now.Judged+before.Judged
	var p float64
	for k := now.Failed; k <= min(failures, now.Judged); k++ {
		p += choose(failures, k) * choose(all-failures, now.Judged-k) / choose(all, now.Judged)
	}
	return p
}
