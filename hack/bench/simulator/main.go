// Command simulator judges simulated upgrades, whole and damaged, and prints
// those that get a wrong verdict or none. With -write it shows one seed instead.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator/trial"
)

func main() {
	first := flag.Uint64("seed", 1, "the first seed")
	count := flag.Int("seeds", 20_000, "how many seeds to try")
	monitor := flag.String("monitor", "", "the binary to judge with (default: this build, in process)")
	undecided := flag.Int("undecided", 20, "how many undecided runs to list; the wrong are all listed")
	dir := flag.String("write", "", "write the first seed's files to this folder, and tell its story")
	flag.Parse()
	check := trial.InProcess
	if *monitor != "" {
		check = trial.Binary(context.Background(), *monitor)
	}
	var err error
	if *dir != "" {
		err = show(*first, *dir, check)
	} else {
		err = measure(*first, max(*count, 1), *undecided, check)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

// show writes a seed's run in every format, and its damaged save, each to a folder of its own.
func show(seed uint64, dir string, check trial.Checker) error {
	run := simulator.New(seed)
	fmt.Println(run.Story())
	var saves []*simulator.Save
	for _, format := range simulator.Formats {
		saves = append(saves, run.Save(format))
	}
	for _, save := range append(saves, run.Saves()[1]) {
		folder := filepath.Join(dir, string(save.Format))
		if len(save.Damage) > 0 {
			folder = filepath.Join(dir, "damaged")
		}
		if _, err := os.Stat(folder); err == nil {
			return fmt.Errorf("%s exists, and its files would be judged too; remove it or name another folder", folder)
		}
		t, err := trial.Try(save, folder, check)
		if err != nil {
			return err
		}
		fmt.Printf("%s: %s\n    %s\n", folder, strings.Join(save.Details, "; "), t)
	}
	return nil
}
