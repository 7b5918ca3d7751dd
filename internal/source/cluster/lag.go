package cluster

import (
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

const (
	// lagSamples is how many samples are kept, and lagSpacing the least time
	// between two: the backlog of a stalled server counts once.
	lagSamples = 9
	lagSpacing = 2 * time.Second
)

// stampLag is how far the objects' timestamps usually are behind the recorder's
// clock, which goes by the Date header. A proxy may write that by a clock of its
// own, and then a write that looks late is not. All kinds share one stampLag.
type stampLag struct {
	mu      sync.Mutex
	samples []time.Duration
	sampled time.Time
}

// usual returns the lag, which is 0 within the slack of timestamps, and whether
// any write has shown it.
func (l *stampLag) usual() (time.Duration, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return -source.EstimateOffset(l.samples).Correction(), len(l.samples) > 0
}

// add takes in a write that a watch delivered.
func (l *stampLag) add(written, delivered time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ahead := written.Sub(delivered)
	if last := len(l.samples) - 1; last >= 0 && delivered.Sub(l.sampled) < lagSpacing {
		l.samples[last] = max(l.samples[last], ahead)
		return
	}
	l.samples, l.sampled = append(l.samples, ahead), delivered
	l.samples = l.samples[max(0, len(l.samples)-lagSamples):]
}
