package watch

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// clusterClockAhead estimates how far the API's timestamps are ahead of the
// streams' times. A change that moves an object's newest timestamp shows both
// clocks at one moment; the median discounts writers with clocks of their own.
// With no such change the clocks are taken to agree.
func clusterClockAhead(entries []entry) time.Duration {
	var samples []time.Duration
	newest := map[objectKey]time.Time{}
	for i := range entries {
		e := &entries[i]
		if e.state == nil {
			continue
		}
		stamp := newestStamp(e)
		if before, ok := newest[e.key()]; ok && e.verb == modified && stamp.After(before) {
			samples = append(samples, stamp.Sub(e.at))
		}
		newest[e.key()] = stamp
	}
	if len(samples) == 0 {
		return 0
	}
	slices.Sort(samples)
	return samples[len(samples)/2]
}

// newestStamp falls back on conditions, since oc hides managedFields.
func newestStamp(e *entry) time.Time {
	switch s := e.state; {
	case !e.written.IsZero():
		return e.written
	case s.Operator != nil:
		return lastTransition(s.Operator.Available, s.Operator.Progressing, s.Operator.Degraded)
	case s.ClusterVersion != nil:
		return lastTransition(s.ClusterVersion.Progressing, s.ClusterVersion.Failing)
	case s.Node != nil:
		return s.Node.Ready.Since
	case s.Pool != nil:
		return lastTransition(s.Pool.Updated, s.Pool.Updating)
	}
	return time.Time{}
}

func lastTransition(conditions ...recording.Condition) time.Time {
	return slices.MaxFunc(conditions, func(a, b recording.Condition) int { return a.Since.Compare(b.Since) }).Since
}
