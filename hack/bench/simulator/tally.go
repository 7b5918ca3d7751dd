package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator/trial"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// tally counts trials by their grade.
type tally map[trial.Grade]int

func measure(first uint64, count, undecided int, check trial.Checker) error {
	trials, err := trial.Seeds(first, count, check)
	if err != nil {
		return err
	}
	rows, limits := map[string]tally{}, map[string]int{}
	wrong, conforming := 0, 0
	for _, t := range trials {
		for _, row := range rowsOf(t) {
			if rows[row] == nil {
				rows[row] = tally{}
			}
			rows[row][t.Grade]++
		}
		if t.Damage == 0 && t.Expected == result.Pass {
			conforming++
		}
		switch {
		case t.Grade.Wrong():
			wrong++
			fmt.Println(t)
		case t.Grade == trial.Limited:
			limits[string(t.Limit)]++
		case t.Grade == trial.Undecided && undecided > 0:
			undecided--
			fmt.Println(t)
		}
	}
	fmt.Printf("\n%d seeds, of which %d conform; each saved once undamaged and once damaged.\n\n", count, conforming)
	if err := printRows(rows); err != nil {
		return err
	}
	fmt.Println()
	for _, limit := range slices.Sorted(maps.Keys(limits)) {
		fmt.Printf("Limited by %s: %d\n", limit, limits[limit])
	}
	if wrong > 0 {
		return fmt.Errorf("%d are wrong, and the target is 0; look at one with -seed N -write DIR", wrong)
	}
	return nil
}

// rowsOf names the rows of the table that a trial counts in.
func rowsOf(t trial.Trial) []string {
	switch t.Damage {
	case 0:
		return []string{"undamaged: " + string(t.Format)}
	case 1:
		return []string{"damaged, in all", "damaged: " + t.Harm}
	}
	return []string{"damaged, in all", "damaged: two at once"}
}

func printRows(rows map[string]tally) error {
	grades := []trial.Grade{
		trial.Right, trial.Undecided, trial.Limited,
		trial.FalsePass, trial.FalseFailure, trial.Missed, trial.Indecisive, trial.FalseObstacle, trial.MissedObstacle,
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "saves\tcount\tdecided rightly")
	for _, grade := range grades[1:] {
		fmt.Fprintf(table, "\t%s", grade)
	}
	fmt.Fprintln(table)
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		row, total := rows[name], 0
		for _, count := range row {
			total += count
		}
		fmt.Fprintf(table, "%s\t%d\t%.1f%%", name, total, 100*float64(row[trial.Right])/float64(total))
		for _, grade := range grades[1:] {
			fmt.Fprintf(table, "\t%d", row[grade])
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}
