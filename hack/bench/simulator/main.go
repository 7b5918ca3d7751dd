// Command simulator judges simulated upgrades, whole and damaged, and prints
// those that get a wrong verdict. With -write it shows one seed instead.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator/trial"
)

func main() {
	first := flag.Uint64("seed", 0, "the first seed (default: a new one each time)")
	count := flag.Int("seeds", 20_000, "how many seeds to try")
	monitor := flag.String("monitor", "", "the binary to judge with (default: this build, in process)")
	undecided := flag.Int("undecided", 0, "how many undecided saves to list, of the whole and of the others")
	dir := flag.String("write", "", "write the files of -seed to this new folder, with the truth and the results")
	damage := flag.String("damage", "", "with -write, save each format with this damage too, such as cut")
	flag.Parse()
	// A seed leaves little alive, so the default would collect garbage many times for each.
	debug.SetGCPercent(1000)
	check := trial.InProcess
	if *monitor != "" {
		check = trial.Binary(context.Background(), *monitor)
	}
	var err error
	switch {
	case *dir != "" && *first == 0:
		err = errors.New("-write needs a -seed")
	case *dir != "":
		err = show(simulator.New(*first), simulator.Damage(*damage), *dir, check)
	case *first == 0:
		err = measure(1+rand.Uint64N(1e12), max(*count, 1), *undecided, check)
	default:
		err = measure(*first, max(*count, 1), *undecided, check)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}
