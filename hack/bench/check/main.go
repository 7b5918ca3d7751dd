// Command check measures "upgrade-monitor check" on inputs that it generates,
// and prints each figure beside its target.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

const maxGrowth = 12

// bench is what every measurement needs.
type bench struct {
	monitor, dir string
	rounds       int
}

func main() {
	var b bench
	flag.StringVar(&b.monitor, "monitor", "bin/upgrade-monitor", "the binary to measure")
	flag.IntVar(&b.rounds, "rounds", 3, "how often to time each command; the fastest counts")
	flag.StringVar(&b.dir, "keep", "", "a folder to write the inputs to, and leave them in")
	only := flag.String("only", "streams,intervals,growth,exceptions,bounds", "the measurements to make")
	flag.Parse()
	if err := b.run(strings.Split(*only, ",")); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(only []string) (err error) {
	if b.dir == "" {
		b.dir, err = os.MkdirTemp("", "bench-check")
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	}
	for _, m := range []struct {
		name    string
		measure func(table io.Writer) error
	}{
		{"streams", b.streams}, {"intervals", b.intervals}, {"growth", b.growth},
		{"exceptions", b.exceptions}, {"bounds", b.bounds},
	} {
		if !slices.Contains(only, m.name) {
			continue
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		if err := errors.Join(m.measure(table), table.Flush()); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		fmt.Println()
	}
	return nil
}

// check judges an input that has an outage, so that a failure shows it was read.
func (b *bench) check(name, path string, flags ...string) *command {
	args := append([]string{b.monitor, "check", "--no-builtin-exceptions", path}, flags...)
	return &command{name: name, input: path, args: args, exit: 1}
}

// time runs the commands in turn, round after round.
func (b *bench) time(commands ...*command) error {
	for range max(b.rounds, 1) {
		for _, c := range commands {
			if err := c.run(); err != nil {
				return err
			}
		}
	}
	return nil
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
