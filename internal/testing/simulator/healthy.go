package simulator

import "time"

// HealthyUpgrade returns when the run's last upgrade opened and finished. It is not ok if a
// blocking rule was broken, or if anything stood in an upgrade's way.
func (r *Run) HealthyUpgrade() (opened, finished time.Time, ok bool) {
	last := r.hops[len(r.hops)-1]
	return r.time(last.opened), r.time(last.finished), len(r.Violations)+len(r.obstacles) == 0 && !r.stalled
}
