package main

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	watchEvents   = 100_000
	intervalBytes = 500e6

	maxAgainstJQ = 0.7
	maxMemory    = 200e6
)

// streams times watch events of two sizes against jq, and against a tenth as many.
func (b *bench) streams(table io.Writer) error {
	if _, err := exec.LookPath("jq"); err != nil {
		return errors.New("jq is the yardstick; install it")
	}
	fmt.Fprintln(table, "100,000 watch events\tcheck\tYardstick\tRatio\tTarget\t")
	for i, shape := range []string{plainEvent, operatorEvent} {
		tenth := filepath.Join(b.dir, fmt.Sprint(i, "-tenth.jsonl"))
		whole := filepath.Join(b.dir, fmt.Sprint(i, "-watch.jsonl"))
		if err := errors.Join(writeStream(tenth, shape, watchEvents/10), writeStream(whole, shape, watchEvents)); err != nil {
			return err
		}
		small, large := b.check("10,000 events", tenth), b.check("100,000 events", whole)
		jq := &command{name: "jq -c .time", input: whole, args: []string{"jq", "-c", ".time", whole}}
		if err := b.time(small, large, jq); err != nil {
			return err
		}
		compare := func(with *command, target float64) {
			wall := large.wall.Seconds() / with.wall.Seconds()
			fmt.Fprintf(table, "Of %.1f KB, against %s\t%s\t%s\t%.2fx wall, %.2fx CPU\tat most %gx\t%s\n",
				large.size/watchEvents/1e3, with.name, text.Duration(large.wall), text.Duration(with.wall),
				wall, large.cpu.Seconds()/with.cpu.Seconds(), target, verdict(wall <= target))
		}
		compare(jq, maxAgainstJQ)
		compare(small, maxGrowth)
	}
	return nil
}

// intervals measures the memory for a large e2e-events file.
func (b *bench) intervals(table io.Writer) error {
	path := filepath.Join(b.dir, "e2e-events.json")
	if err := writeIntervals(path, intervalBytes); err != nil {
		return err
	}
	c := b.check("e2e-events", path)
	if err := c.run(); err != nil {
		return err
	}
	fmt.Fprintf(table, "Memory for %.0f MB of e2e-events\t%.0f MB\tunder %.0f MB\t%s\n",
		c.size/1e6, c.memory/1e6, maxMemory/1e6, verdict(c.memory > 0 && c.memory < maxMemory))
	return nil
}
