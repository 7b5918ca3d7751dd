// Command trend measures how often "upgrade-monitor trend" is right in a simulation,
// and what it costs on many recordings. It prints each figure beside its target.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/hack/bench/peak"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/nightly"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	maxFalseAlarms = 0.05
	minFound       = 0.9

	// These hold for 1,000 recordings.
	maxWall   = 20 * time.Second
	maxMemory = 300e6
	maxGrowth = 12
)

func main() {
	monitor := flag.String("monitor", "bin/upgrade-monitor", "the binary to measure")
	trace := flag.String("trace", "testdata/traces/violations/watch.jsonl.gz", "the upgrade that is recorded")
	runs := flag.Int("runs", 1000, "how many recordings to time, and then ten times as many; 0 times nothing")
	seeds := flag.Int("seeds", 1000, "how many comparisons of each kind to simulate; 0 simulates nothing")
	first := flag.Uint64("seed", uint64(time.Now().Unix()), "the first seed (default: a fresh one)")
	flag.Parse()

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if *seeds > 0 {
		simulate(table, *first, *seeds)
	}
	var err error
	if *runs > 0 {
		err = measure(table, *monitor, *trace, *runs)
	}
	if err := errors.Join(err, table.Flush()); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func simulate(table io.Writer, first uint64, seeds int) {
	ours, sippy := nightly.Simulate(first, seeds)
	fmt.Fprintf(table, "Of %d comparisons, from seed %d\ttrend\tSippy's rule\tTarget\t\n", seeds, first)
	fmt.Fprintf(table, "Unchanged, with an alarm\t%.1f%%\t%.1f%%\tat most %g%%\t%s\n",
		100*ours.FalseAlarms, 100*sippy.FalseAlarms, 100*maxFalseAlarms, verdict(ours.FalseAlarms <= maxFalseAlarms))
	fmt.Fprintf(table, "The same, with a tenth of all runs lost\t%.1f%%\t\tat most %g%%\t%s\n",
		100*ours.AlarmsWithLosses, 100*maxFalseAlarms, verdict(ours.AlarmsWithLosses <= maxFalseAlarms))
	fmt.Fprintf(table, "Risen from 5%% to 50%%, and found\t%.1f%%\t%.1f%%\tat least %g%%\t%s\n\n",
		100*ours.Found, 100*sippy.Found, 100*minFound, verdict(ours.Found >= minFound))
}

func measure(table io.Writer, monitor, trace string, runs int) (err error) {
	dir, err := os.MkdirTemp("", "bench-trend")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	upgrade, err := newUpgrade(trace)
	if err != nil {
		return err
	}
	fmt.Fprintf(table, "Recordings of %d events, %.0f KB\tWall\tCPU\tPeak memory\n",
		upgrade.events, float64(upgrade.size)/1e3)
	var costs []cost
	for _, count := range []int{runs, 10 * runs} {
		folder := filepath.Join(dir, fmt.Sprint(count))
		if err := upgrade.save(folder, count); err != nil {
			return err
		}
		c, err := medianCost(monitor, folder, count, min(10*runs/count, 5))
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%.0f MB\n", count, text.Duration(c.wall), text.Duration(c.cpu), c.memory/1e6)
		costs = append(costs, c)
	}
	few, growth := costs[0], costs[1].wall.Seconds()/costs[0].wall.Seconds()
	fmt.Fprintln(table, "\nFigure\tMeasured\tTarget\t")
	fmt.Fprintf(table, "Time for %d\t%s\tunder %s for 1,000\t%s\n",
		runs, text.Duration(few.wall), maxWall, verdict(few.wall < maxWall))
	fmt.Fprintf(table, "Memory for %d\t%.0f MB\tunder %.0f MB for 1,000\t%s\n",
		runs, few.memory/1e6, maxMemory/1e6, verdict(few.memory > 0 && few.memory < maxMemory))
	fmt.Fprintf(table, "Time for ten times as many\t%.1fx\tat most %dx\t%s\n",
		growth, maxGrowth, verdict(growth <= maxGrowth))
	return nil
}

type cost struct {
	wall, cpu time.Duration
	memory    float64
}

// medianCost is for a short run, which a noisy machine moves more than a long one.
func medianCost(monitor, folder string, runs, rounds int) (cost, error) {
	var costs []cost
	for range rounds {
		c, err := timeTrend(monitor, folder, runs)
		if err != nil {
			return cost{}, err
		}
		costs = append(costs, c)
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return costs[len(costs)/2], nil
}

// timeTrend has every artifact written, and fails unless every run was counted.
func timeTrend(monitor, folder string, runs int) (cost, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(context.Background(), monitor, "trend", folder, "--output", "json",
		"--artifact-dir", folder+"-out")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "GOMAXPROCS=2"), &stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("trend: %w\n%s", err, &stderr)
	}
	c := cost{
		time.Since(began), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak.Memory(cmd.ProcessState),
	}
	var report struct{ Runs int }
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
		return cost{}, err
	}
	if report.Runs != runs {
		return cost{}, fmt.Errorf("trend counted %d runs of %d", report.Runs, runs)
	}
	return c, nil
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
