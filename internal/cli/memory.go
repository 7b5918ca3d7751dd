package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// memoryPace is how a command trades memory for CPU time.
type memoryPace struct {
	// ceiling is what it tries to stay under, in bytes.
	ceiling int64
	// growth is GOGC while the heap is far below that.
	growth int
}

var (
	usualPace = memoryPace{ceiling: 420_000_000, growth: 400}
	// A run lasts for hours, often in a pod with a limit.
	runPace = memoryPace{ceiling: 220_000_000, growth: 200}

	memoryCeiling atomic.Int64
)

// apply paces the collector from now on, unless the user has set the pace.
func (p memoryPace) apply() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(p.growth)
	if memoryCeiling.Swap(p.ceiling) == 0 {
		followHeap()
	}
}

// followHeap sets the memory limit, and again after each collection.
func followHeap() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	heap := int64(live[0].Value.Uint64()) //nolint:gosec // No heap is that large.
	debug.SetMemoryLimit(memoryLimit(heap, memoryCeiling.Load()))
	runtime.AddCleanup(new(*int), func(struct{}) { followHeap() }, struct{}{})
}

// memoryLimit gives way to an input that needs more than the ceiling. A fixed limit
// would have the collector run without end.
func memoryLimit(live, ceiling int64) int64 {
	if live > ceiling+ceiling/2 {
		return 2 * live
	}
	return max(ceiling, live+live/16)
}
