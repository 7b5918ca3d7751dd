package timeline

import (
	"regexp"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
)

// mention is what the cluster-version operator said of one operator in a hop.
type mention struct {
	first time.Time
	// overdue is how long it said it had waited, at overdueAt.
	overdue   time.Duration
	overdueAt time.Time
}

var namesTarget = regexp.MustCompile(`^(?:Working towards|Unable to apply) (\d[^\s:]*)`)

// mentions collects what the CVO said while it worked on the upgrade. Messages
// left over from before it opened, or about another target, don't count.
func (t *Timeline) mentions(u *Upgrade) map[string]mention {
	mentions := map[string]mention{}
	note := func(at time.Time, message string) {
		for name, waited := range cvomessage.Operators(message) {
			m, known := mentions[name]
			if !known {
				m.first = at
			}
			// A wait longer than the hop began under the target before it.
			if m.overdue < waited && (!u.follows || waited <= at.Sub(u.Opened)) {
				m.overdue, m.overdueAt = waited, at
			}
			mentions[name] = m
		}
	}
	for i := u.hop.firstRevision; i < len(t.versions); i++ {
		r, before := &t.versions[i], t.versions.before(i)
		if r.state == nil {
			continue
		}
		if len(r.state.History) == 0 || !u.hop.is(r.state.History[0], len(r.state.History)) || r.state.History[0].Completed {
			break
		}
		if before == nil {
			before = &recording.ClusterVersion{}
		}
		if c := r.state.Progressing; c.Status == recording.True && c.Message != before.Progressing.Message {
			if target := namesTarget.FindStringSubmatch(c.Message); target == nil || target[1] == u.ToVersion {
				note(r.at, c.Message)
			}
		}
		if c := r.state.Failing; c.Reason == "SlowClusterOperator" && c.Message != before.Failing.Message {
			note(r.at, c.Message)
		}
	}
	return mentions
}
