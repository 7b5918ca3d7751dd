// Command estimate prints how well the finish of the simulator's healthy upgrades is foreseen.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator/trial"
)

func main() {
	log.SetFlags(0)
	first := flag.Uint64("seed", 1+rand.Uint64N(1e12), "the first seed (default: a new one each time)")
	count := flag.Int("seeds", 4000, "how many seeds to try")
	flag.Parse()
	all, err := trial.Estimates(*first, *count, 0.25, 0.5, 0.75)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("The estimate, on the healthy runs of %d seeds from %d, in shares of the upgrade's length:\n",
		*count, *first)
	for _, a := range all {
		if a.Runs == 0 {
			log.Fatal("no run had an estimate; try more -seeds")
		}
		fmt.Printf("at %.0f%%: median error %.1f%%, 90th percentile %.0f%%; inside the range %.1f%% of %d, "+
			"median width %.0f%%; %d had none\n", 100*a.Share, 100*a.Errors[a.Runs/2], 100*a.Errors[a.Runs*9/10],
			100*float64(a.Inside)/float64(a.Runs), a.Runs, 100*a.Widths[a.Runs/2], a.None)
	}
}
