package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator/trial"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// The rows of the table that have a target.
const (
	wholeRow   = "whole timed streams and recordings"
	damagedRow = "damaged saves"
)

// tally counts trials.
type tally struct {
	all, wrong, limited int
	// decidable counts the saves of runs whose true verdict is pass or fail, and decided those that got it.
	decidable, decided int
}

func (c *tally) add(t trial.Trial) {
	c.all++
	if t.Grade.Wrong() {
		c.wrong++
	}
	if t.Grade == trial.Limited {
		c.limited++
	}
	if t.Expected != result.Inconclusive {
		c.decidable++
		if t.Got == t.Expected {
			c.decided++
		}
	}
}

func (c tally) share() float64 { return 100 * float64(c.decided) / float64(max(c.decidable, 1)) }

func measure(first uint64, count, undecided int, check trial.Checker) error {
	fmt.Printf("The first seed is %d. To repeat this run: -seed %d -seeds %d\n\n", first, first, count)
	began := time.Now()
	trials, err := trial.Seeds(first, count, check)
	if err != nil {
		return err
	}
	rows, kinds := map[string]tally{}, map[string]int{}
	wrong, conforming, listed := 0, 0, map[bool]int{}
	for _, t := range trials {
		for _, name := range rowsOf(t) {
			row := rows[name]
			row.add(t)
			rows[name] = row
		}
		if t.Damage == 0 && t.Expected == result.Pass {
			conforming++
		}
		switch {
		case t.Grade.Wrong():
			wrong++
			kinds[strings.TrimSuffix("Wrong, "+string(t.Grade)+": "+t.Faults[0].Rule, ": ")]++
			fmt.Println(t)
		case t.Grade == trial.Limited:
			kinds["Limited by "+t.Why]++
		case t.Grade == trial.Undecided && listed[t.Whole] < undecided:
			listed[t.Whole]++
			fmt.Println(t)
		}
	}
	fmt.Printf("\n%d seeds from %d, of which %d conform; each saved once undamaged and once damaged; %s a seed.\n\n",
		count, first, conforming, (time.Since(began) / time.Duration(count)).Round(100*time.Microsecond))
	if err := printRows(rows); err != nil {
		return err
	}
	fmt.Println()
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		fmt.Printf("%6d  %s\n", kinds[kind], kind)
	}
	fmt.Printf("\nWrong: %d. Decided: %.1f%% of %s, and %.1f%% of %s.\n",
		wrong, rows[wholeRow].share(), wholeRow, rows[damagedRow].share(), damagedRow)
	if wrong > 0 {
		return fmt.Errorf("%d are wrong, and the target is 0; look at one with -seed N -write DIR", wrong)
	}
	return nil
}

// rowsOf names the rows of the table that a trial counts in.
func rowsOf(t trial.Trial) []string {
	switch {
	case t.Damage == 0 && t.Whole:
		return []string{wholeRow, "undamaged: " + string(t.Format)}
	case t.Damage == 0:
		return []string{"undamaged: " + string(t.Format)}
	case t.Damage == 1:
		return []string{damagedRow, "damaged: " + t.Harm}
	}
	return []string{damagedRow, "damaged: two at once"}
}

func printRows(rows map[string]tally) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "saves\tcount\tof a run that passes or fails\tof those, decided rightly\tlimited\twrong")
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		row := rows[name]
		fmt.Fprintf(table, "%s\t%d\t%d\t%.1f%%\t%d\t%d\n",
			name, row.all, row.decidable, row.share(), row.limited, row.wrong)
	}
	return table.Flush()
}
