package main

import (
	"fmt"
	"io"
	"path/filepath"
)

// growths are the recordings whose judging could compare everything with everything.
var growths = []struct {
	name  string
	size  int
	write func(w io.Writer, size int)
}{
	{"findings while as many nodes are down", 5000, findingsWithNodesDown},
	{"findings while as many nodes are down", 20_000, findingsWithNodesDown},
	{"inferred gaps, one each minute", 20_000, gapEachMinute},
	{"notes", 100_000, manyNotes},
}

// growth times each recording, with every report, against one of a tenth of its size.
func (b *bench) growth(table io.Writer) error {
	fmt.Fprintln(table, "Ten times the size\tTenth\tWhole\tGrowth\tTarget\t")
	for i, g := range growths {
		var commands []*command
		for _, size := range []int{g.size / 10, g.size} {
			path := filepath.Join(b.dir, fmt.Sprintf("growth-%d-%d.jsonl", i, size))
			if err := write(path, func(w io.Writer) { g.write(w, size) }); err != nil {
				return err
			}
			commands = append(commands, b.check(g.name, path, "--artifact-dir", path+".artifacts"))
		}
		if err := b.time(commands...); err != nil {
			return err
		}
		tenth, whole := commands[0], commands[1]
		wall := whole.wall.Seconds() / tenth.wall.Seconds()
		fmt.Fprintf(table, "%d %s\t%.2f s\t%.2f s\t%.1fx wall, %.1fx CPU\tat most %dx\t%s\n", g.size, g.name,
			tenth.wall.Seconds(), whole.wall.Seconds(), wall, whole.cpu.Seconds()/tenth.cpu.Seconds(), maxGrowth,
			verdict(wall <= maxGrowth))
	}
	return nil
}
