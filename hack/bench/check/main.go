// Command check measures "upgrade-monitor check" on large inputs that it
// generates, and prints each figure beside its target.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"text/tabwriter"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	watchEvents   = 100_000
	intervalBytes = 500e6

	maxGrowth = 12
	maxMemory = 200e6
)

func main() {
	monitor := flag.String("monitor", "bin/upgrade-monitor", "the binary to measure")
	rounds := flag.Int("rounds", 3, "how often to time each command; the fastest counts")
	flag.Parse()
	if err := measure(*monitor, max(*rounds, 1)); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func measure(monitor string, rounds int) (err error) {
	if _, err := exec.LookPath("jq"); err != nil {
		return errors.New("jq is the yardstick; install it")
	}
	dir, err := os.MkdirTemp("", "bench-check")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	tenth, whole, intervals := filepath.Join(dir, "tenth.jsonl"), filepath.Join(dir, "watch.jsonl"), filepath.Join(dir, "e2e-events.json")
	if err := errors.Join(writeStream(tenth, watchEvents/10), writeStream(whole, watchEvents), writeIntervals(intervals, intervalBytes)); err != nil {
		return err
	}

	// Each input ends in an outage, so a check that fails has read it all.
	check := func(name, path string) *command {
		return &command{name: name, input: path, args: []string{monitor, "check", "--no-builtin-exceptions", path}, exit: 1}
	}
	small, large := check("check, 10,000 watch events", tenth), check("check, 100,000 watch events", whole)
	jq := &command{name: "jq -c .time, the same file", input: whole, args: []string{"jq", "-c", ".time", whole}}
	events := check("check, e2e-events", intervals)
	commands := []*command{small, large, jq, events}
	for range rounds {
		for _, c := range commands {
			if err := c.run(); err != nil {
				return err
			}
		}
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Fastest of %d\tInput\tWall\tCPU\tPeak memory\n", rounds)
	for _, c := range commands {
		fmt.Fprintf(table, "%s\t%.0f MB\t%s\t%s\t%.0f MB\n", c.name, c.size/1e6, text.Duration(c.wall), text.Duration(c.cpu), c.memory/1e6)
	}
	fmt.Fprintln(table, "\nFigure\tMeasured\tTarget\t")
	compare := func(name string, a, b *command, target float64) {
		wall := a.wall.Seconds() / b.wall.Seconds()
		fmt.Fprintf(table, "%s\t%.2fx wall, %.2fx CPU\tat most %gx\t%s\n", name, wall, a.cpu.Seconds()/b.cpu.Seconds(), target, verdict(wall <= target))
	}
	compare("Time against jq", large, jq, 1)
	compare("Time for ten times the input", large, small, maxGrowth)
	fmt.Fprintf(table, "Memory for e2e-events\t%.0f MB\tunder %.0f MB\t%s\n", events.memory/1e6, maxMemory/1e6, verdict(events.memory > 0 && events.memory < maxMemory))
	return table.Flush()
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
