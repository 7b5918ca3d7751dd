package sight

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// PoolLag is how long a pool's status may take to follow its nodes or its spec.
const PoolLag = time.Minute

// Machines is the number of machines in a pool, or 0 if that is not known.
func Machines(p *recording.Pool) int {
	if p == nil || p.Machines == nil {
		return 0
	}
	return *p.Machines
}

// HasWork reports whether a pool has machines that are not updated. A cordoned
// node keeps Updated=False for good, so the counts have the last word.
func HasWork(p *recording.Pool) bool {
	if p == nil || p.Updated.Status == recording.True {
		return false
	}
	return p.Machines == nil || p.UpdatedMachines < *p.Machines
}

// HoldsUp reports whether a pool keeps an upgrade from being finished. Pausing a pool
// puts its work off, but does not finish work that has failed.
func HoldsUp(p *recording.Pool) bool {
	return HasWork(p) && (!p.Paused || p.Degraded.Status == recording.True || p.NodeDegraded.Status == recording.True)
}

// IsUpdating reports whether a node is on its way to a configuration.
func IsUpdating(n *recording.Node) bool {
	known := n.CurrentConfig != "" && n.DesiredConfig != ""
	return n.ConfigState == "Working" || known && n.CurrentConfig != n.DesiredConfig
}

// PoolGrowth returns when the pools gained machines.
func (m *Map) PoolGrowth() []Span {
	return steps(m.Pools, func(before, after *recording.Pool) bool { return Machines(after) > Machines(before) })
}

// TookConfig reports whether a node went from one configuration to another.
func TookConfig(before, after *recording.Node) bool {
	return before.UID == after.UID && before.CurrentConfig != "" && before.CurrentConfig != after.CurrentConfig
}

// poolProgress returns when pools that had work counted more machines as updated.
func (m *Map) poolProgress() []Span {
	return steps(m.Pools, func(before, after *recording.Pool) bool {
		return HasWork(before) && after.UpdatedMachines > before.UpdatedMachines
	})
}

func steps[T any](objects map[string]History[T], step func(before, after *T) bool) []Span {
	var all []Span
	for _, h := range objects {
		all = append(all, h.Steps(step)...)
	}
	return all
}

// anyEndsAs reports whether the final state of any of the objects satisfies holds.
func anyEndsAs[T any](objects map[string]History[T], holds func(*T) bool) bool {
	for _, h := range objects {
		if last := h.Last(); last != nil && holds(last) {
			return true
		}
	}
	return false
}

// anyAfter reports whether any of the steps surely came after a moment.
func anyAfter(steps []Span, at time.Time) bool {
	return slices.ContainsFunc(steps, func(s Span) bool { return s.From.After(at) })
}
