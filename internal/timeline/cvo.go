package timeline

import (
	"cmp"
	"regexp"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// mention is what the cluster-version operator said of one operator in a hop.
type mention struct {
	first, last time.Time
	// undated is set if it may have said so well before first.
	undated bool
	// overdue is how long it said it had waited, at overdueAt.
	overdue   time.Duration
	overdueAt time.Time
}

var namesTarget = regexp.MustCompile(`^(?:Working towards|Unable to apply) (\d[^\s:]*)`)

// mentions collects what the CVO said while it worked on the upgrade. Messages
// left over from before it opened, or about another target, don't count.
func (t *Timeline) mentions(u *Upgrade) map[string]mention {
	mentions := map[string]mention{}
	note := func(r *sight.Revision[recording.ClusterVersion], message string) {
		for name, waited := range cvomessage.Operators(message) {
			m, known := mentions[name]
			if !known {
				m.first, m.undated = r.At, r.NotBefore.Before(r.At)
			}
			m.last = r.At
			// A wait longer than the hop began under the target before it.
			if m.overdue < waited && (!u.retargets() || waited <= r.At.Sub(u.Opened)) {
				m.overdue, m.overdueAt = waited, r.At
			}
			mentions[name] = m
		}
	}
	for i := u.firstRevision; i < len(t.Sight.Versions); i++ {
		r, before := &t.Sight.Versions[i], t.Sight.Versions.Before(i)
		if r.State == nil {
			continue
		}
		if len(r.State.History) == 0 || !u.is(r.State.History[0], len(r.State.History)) || r.State.History[0].Completed {
			break
		}
		if before == nil {
			before = &recording.ClusterVersion{}
		}
		if c := r.State.Progressing; c.Status == recording.True && c.Message != before.Progressing.Message {
			if target := namesTarget.FindStringSubmatch(c.Message); target == nil || target[1] == u.ToVersion {
				note(r, c.Message)
			}
		}
		if c := r.State.Failing; c.Reason == "SlowClusterOperator" && c.Message != before.Failing.Message {
			note(r, c.Message)
		}
	}
	return mentions
}

// wasPassed reports whether the CVO left an operator for a later stage before the operator
// was seen to report the target. It waits for that report, so the input has lost it.
func (t *Timeline) wasPassed(o *Operator, p *progress, mentions map[string]mention) bool {
	said, named := mentions[o.Name]
	if !named || !p.tookBack.IsZero() {
		return false
	}
	reported := cmp.Or(p.versioned, p.done.Earliest, sight.Never)
	for name, next := range mentions {
		if next.first.After(said.last) && reported.Sub(next.first) > maxStatusLag && t.stageOf(name) > o.Stage {
			return true
		}
	}
	return false
}

// wentOnFrom returns when the CVO was first seen at other work after a moment, or Never.
// A log has too few of its messages to ask that of.
func (t *Timeline) wentOnFrom(o *Operator, at time.Time) time.Time {
	if !t.Sight.Shows(sight.WholeStatus) {
		return at
	}
	for _, r := range t.Sight.Versions[t.Sight.Versions.Index(at)+1:] {
		if r.State != nil && !names(r.State, o) {
			return r.At
		}
	}
	return sight.Never
}

func names(v *recording.ClusterVersion, o *Operator) bool {
	_, named := cvomessage.Operators(v.Progressing.Message)[o.Name]
	return named
}
