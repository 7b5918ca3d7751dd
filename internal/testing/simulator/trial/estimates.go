package trial

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/estimate"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// Accuracy is how the estimates did at one share of the way through the healthy runs.
type Accuracy struct {
	Share float64
	// Runs counts those that had an estimate, Inside those whose range held the truth, and None the others.
	Runs, Inside, None int
	// Errors and Widths are shares of the upgrade's length, in order.
	Errors, Widths []float64
}

// Estimates tries the estimate on the healthy runs among a range of seeds.
func Estimates(first uint64, count int, shares ...float64) ([]Accuracy, error) {
	all := make([]Accuracy, len(shares))
	j := judge.Judge{Policy: rules.DefaultPolicy()}
	for seed := range uint64(count) {
		run := simulator.New(first + seed)
		opened, finished, healthy := run.HealthyUpgrade()
		if !healthy {
			continue
		}
		file := run.Save(simulator.Recording).Files[recording.FileName]
		whole, err := recording.Read(bytes.NewReader(file), recording.FileName)
		if err != nil {
			return nil, err
		}
		length := float64(finished.Sub(opened))
		for i, share := range shares {
			now, a := opened.Add(time.Duration(share*length)), &all[i]
			soFar := slices.DeleteFunc(slices.Clone(whole.Events), func(e recording.Event) bool { return e.Time.After(now) })
			e := estimate.Of(j.EvaluateAt(&recording.Recording{Header: whole.Header, Events: soFar}, now))
			if e == nil {
				a.None++
				continue
			}
			if a.Runs++; !finished.Before(e.Earliest) && !finished.After(e.Latest) {
				a.Inside++
			}
			a.Errors = append(a.Errors, math.Abs(float64(e.Finish.Sub(finished)))/length)
			a.Widths = append(a.Widths, float64(e.Latest.Sub(e.Earliest))/length)
		}
	}
	for i := range all {
		all[i].Share = shares[i]
		slices.Sort(all[i].Errors)
		slices.Sort(all[i].Widths)
	}
	return all, nil
}
