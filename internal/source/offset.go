package source

import (
	"slices"
	"time"
)

// Offset is how far the objects' timestamps are ahead of the clock of whoever saw them written.
type Offset struct {
	// Ahead is in whole seconds.
	Ahead time.Duration
	// Agreeing counts the samples that are near it. It is 0 if most are not.
	Agreeing int
}

// EstimateOffset takes samples of a timestamp less the time at which its write was seen.
// It goes by their median, since a write that was held up only looks like a clock that is off.
func EstimateOffset(samples []time.Duration) Offset {
	if len(samples) == 0 {
		return Offset{}
	}
	median := slices.Sorted(slices.Values(samples))[len(samples)/2]
	o := Offset{Ahead: median.Truncate(time.Second)}
	if o.Ahead < median {
		o.Ahead += time.Second // The timestamps were rounded down.
	}
	for _, sample := range samples {
		if (sample - median).Abs() < StampSlack {
			o.Agreeing++
		}
	}
	if 2*o.Agreeing <= len(samples) {
		o.Agreeing = 0
	}
	return o
}

// Correction is what to add to the observer's times: nothing, within the slack of timestamps.
func (o Offset) Correction() time.Duration {
	if o.Ahead.Abs() < StampSlack {
		return 0
	}
	return o.Ahead
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
