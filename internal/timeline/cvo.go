package timeline

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// mention is what the cluster-version operator said of one operator in a hop.
type mention struct {
	first time.Time
	// overdue is how long it said it had waited, at overdueAt.
	overdue   time.Duration
	overdueAt time.Time
}

const operatorList = `([a-z0-9][a-z0-9.-]*(?:, [a-z0-9][a-z0-9.-]*)*)`

var (
	namesOperators = regexp.MustCompile(`(?:waiting on|minutes on|minutes and|these operators:|the cluster operator) ` + operatorList)
	saysOverdue    = regexp.MustCompile(`(?:waiting on|and) ` + operatorList + ` over (\d{1,5}) minutes`)
	namesTarget    = regexp.MustCompile(`^(?:Working towards|Unable to apply) (\d[^\s:]*)`)
)

// parseCVOMessage returns the operators that a message names, each with how
// long it is said to have been waited for, or 0.
func parseCVOMessage(message string) map[string]time.Duration {
	named := map[string]time.Duration{}
	for _, match := range namesOperators.FindAllStringSubmatch(message, -1) {
		for name := range strings.SplitSeq(match[1], ", ") {
			named[strings.TrimRight(name, ".")] = 0
		}
	}
	for _, match := range saysOverdue.FindAllStringSubmatch(message, -1) {
		minutes, _ := strconv.Atoi(match[2]) // The pattern admits only a few digits.
		for name := range strings.SplitSeq(match[1], ", ") {
			named[name] = time.Duration(minutes) * time.Minute
		}
	}
	return named
}

// mentions collects what the CVO said while it worked on the upgrade. Messages
// left over from before it opened, or about another target, don't count.
func (t *Timeline) mentions(u *Upgrade) map[string]mention {
	mentions := map[string]mention{}
	hear := func(at time.Time, message string) {
		for name, waited := range parseCVOMessage(message) {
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
				hear(r.at, c.Message)
			}
		}
		if c := r.state.Failing; c.Reason == "SlowClusterOperator" && c.Message != before.Failing.Message {
			hear(r.at, c.Message)
		}
	}
	return mentions
}
