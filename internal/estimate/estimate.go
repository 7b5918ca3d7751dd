// Package estimate says when the upgrade that is under way will finish.
//
// What is left is the operators' stages, one after another, and then the pools side by
// side, each taking maxUnavailable nodes at a time. Every stage and node has a typical
// length. For a node it is that of its pool's nodes so far. For the rest it is the usual
// length, scaled by the pace of the cluster's earlier upgrades and of this one.
//
// The true length is taken to be log-logistic about the typical one. That has the long
// tail that upgrades have, and a closed form for what is left of work that has already
// taken some time, so an overdue node is never "about to finish". The estimate adds up
// the medians of what is left, and its range a low and a high quantile.
package estimate

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// tail is the chance that one piece of work ends beyond either edge of its range. So the
// whole range holds nine times in ten even if all the pieces are quick or slow together.
const tail = 0.05

// Of returns the estimate at the end of what was judged. It is nil if no upgrade is under
// way, if something blocks it, or if too little of the cluster is in sight.
func Of(j *judge.Judgement) *result.Estimate {
	t := j.Timeline
	u := t.UnderWay()
	if u == nil || u.Undated || t.Sight.Disconnected() || !t.Sight.Shows(sight.WholeStatus) ||
		len(t.Operators) == 0 || len(t.Pools) == 0 && !t.Cluster.Hosted() || slices.ContainsFunc(j.Obstacles, blocks) {
		return nil
	}
	p := planOf(t, u)
	at := func(quantile float64) time.Time {
		return t.To.Add(p.left(quantile)).Truncate(time.Second).Add(time.Second)
	}
	return &result.Estimate{Finish: at(0.5), Earliest: at(tail), Latest: at(1 - tail)}
}

func blocks(o result.Obstacle) bool { return o.Open && !o.Aside && o.Reason != result.Awaited }

// Words reads like "about 12:40Z, in 35m (12:25Z to 13:10Z)".
func Words(e *result.Estimate, now time.Time) string {
	left, layout := e.Finish.Sub(now).Round(time.Second), "15:04:05Z"
	if left >= 5*time.Minute {
		left, layout = left.Round(time.Minute), "15:04Z"
	}
	if e.Latest.Sub(now) >= 20*time.Hour {
		layout = "Jan 2 " + layout
	}
	clock := func(t time.Time) string { return t.UTC().Format(layout) }
	return fmt.Sprintf("about %s, in %s (%s to %s)",
		clock(e.Finish), text.Duration(left), clock(e.Earliest), clock(e.Latest))
}

// work is a stage, or one node's update.
type work struct {
	typical, elapsed time.Duration
	// samples is how many measurements of this cluster stand behind typical.
	samples int
}

// left is the time within which the work ends with the given chance.
func (w work) left(quantile float64) time.Duration {
	// With no samples, four in five lengths lie within a factor of 3 of the typical one. With 9, of about 1.5.
	shape := 2 + math.Sqrt(float64(min(w.samples, 25)))
	typical := float64(max(w.typical, time.Millisecond))
	odds := (1+math.Pow(float64(w.elapsed)/typical, shape))/(1-quantile) - 1
	return time.Duration(typical*math.Pow(odds, 1/shape)) - w.elapsed
}

// plan is the work that is left.
type plan struct {
	// stages come before any pool that is pending.
	stages []work
	pools  []pool
}

func (p *plan) left(quantile float64) time.Duration {
	var stages time.Duration
	for _, stage := range p.stages {
		stages += stage.left(quantile)
	}
	longest := stages
	for _, pool := range p.pools {
		if pool.optional && quantile <= 0.5 {
			continue
		}
		left := pool.left(quantile)
		if pool.pending {
			left += stages
		}
		longest = max(longest, left)
	}
	return longest
}

func median(lengths []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(lengths))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func scaled(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }
