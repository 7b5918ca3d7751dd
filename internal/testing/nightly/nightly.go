// Package nightly makes up the results of many upgrades whose true failure rates
// and speeds are known, to measure how often a trend is right about them.
package nightly

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

const (
	operators = 31
	// spread is the standard deviation of a turn's logarithm.
	spread = 0.15
)

var epoch = time.Date(2026, 3, 2, 1, 0, 0, 0, time.UTC)

// Operator names one of the 31.
func Operator(i int) string { return fmt.Sprintf("operator-%02d", i) }

// Job is a CI job at one point in its life.
type Job struct {
	Platform string
	Baseline bool
	// Degraded has the chance that each of the first operators fails that rule.
	Degraded []float64
	// Slowdown is added to the turns of each of the first operators, as a share of them.
	Slowdown []float64
}

// Runs makes runs of the job, one each night, with the baseline's before the others.
func (j Job) Runs(random *rand.Rand, count int) []trend.Run {
	summarizer := trend.Summarizer{Policy: new(rules.DefaultPolicy())}
	runs := make([]trend.Run, count)
	for i := range runs {
		night := i
		if j.Baseline {
			night -= count
		}
		r := j.result(random, epoch.AddDate(0, 0, night))
		runs[i].Kept = summarizer.Summarize(r)
		runs[i].Info = trend.Info{
			Input: fmt.Sprint("night", night), Baseline: j.Baseline, Verdict: r.Verdict, From: r.From, To: r.To,
			Platform: j.Platform,
		}
	}
	return runs
}

func (j Job) result(random *rand.Rand, from time.Time) *result.Result {
	to := from.Add(time.Hour + time.Duration(random.IntN(1800))*time.Second)
	r := &result.Result{From: from, To: to, Upgrades: []result.Upgrade{{Started: from, Finished: to}}}
	for i := range operators {
		name := Operator(i)
		degraded := result.Case{Rule: "degraded", Operator: name, Blocking: true}
		if i < len(j.Degraded) && random.Float64() < j.Degraded[i] {
			degraded.Findings = []result.Finding{{
				From: from, To: from.Add(12 * time.Second), Condition: "Degraded=True", Reasons: []string{"Flake"},
				Message: "1 of 3 replicas of " + name + " are unavailable",
			}}
		}
		r.Cases = append(r.Cases, degraded, result.Case{Rule: "available", Operator: name, Blocking: true})

		seconds := float64(600-15*i) * math.Exp(spread*random.NormFloat64())
		if i < len(j.Slowdown) {
			seconds *= 1 + j.Slowdown[i]
		}
		r.Turns = append(r.Turns, result.Turn{Operator: name, State: result.TurnDone, LongestSeconds: seconds,
			LimitSeconds: 1800})
	}
	r.Conclude()
	return r
}
