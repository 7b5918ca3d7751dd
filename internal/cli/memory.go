package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// The memory that a command tries to stay under, in bytes. A run lasts for hours,
// often in a pod with a limit.
const (
	usualMemory = 420_000_000
	runMemory   = 220_000_000
)

var memoryCeiling atomic.Int64

// paceCollector trades memory for CPU while the heap is far below memoryCeiling,
// and the other way as it comes near, unless the user has set the pace.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(200)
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
