//go:build unix

package peak

import (
	"os"
	"runtime"
	"syscall"
)

// Memory is the largest resident size in bytes, or 0 if it is unknown.
func Memory(state *os.ProcessState) float64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	switch {
	case !ok:
		return 0
	case runtime.GOOS == "darwin":
		return float64(usage.Maxrss)
	}
	return float64(usage.Maxrss) * 1024
}
