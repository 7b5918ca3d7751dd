package trial

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Seeds tries a range of seeds on all cores, and returns their trials in order.
func Seeds(first uint64, count int, check Checker) ([]Trial, error) {
	bySeed := make([][]Trial, count)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range bySeed {
		group.Go(func() (err error) {
			bySeed[i], err = Seed(first+uint64(i), check)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(bySeed...), err
}
