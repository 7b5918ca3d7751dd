package origin

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// listing follows how a build log lists its events: one operator after another,
// and all of them again for each test. Until it starts over, a log that ends may
// lack whole operators, and the later events of the one that it was at.
type listing struct {
	// current and at are those of the last event.
	current subject
	at      time.Time
	// begun has the time of each operator's first event.
	begun map[subject]time.Time
	// grouped is set once time went back, mixed once an operator came again after
	// another, and repeated once the listing started over.
	grouped, mixed, repeated bool
}

func (l *listing) add(s subject, at time.Time) {
	if l.begun == nil {
		l.begun = map[subject]time.Time{}
	}
	first, listed := l.begun[s]
	if !listed {
		l.begun[s] = at
	}
	l.repeated = l.repeated || listed && s != l.current && s.kind == recording.KindOperator && at.Equal(first)
	l.mixed = l.mixed || listed && s != l.current
	l.grouped = l.grouped || at.Before(l.at)
	l.current, l.at = s, at
}

// dropUnfinished takes out of a closed log what a cut listing would misstate: the
// operator that it was at, or else all that is later than ClusterVersion's last word.
func (l *listing) dropUnfinished(log *Log) {
	if l.current.kind != recording.KindOperator {
		log.changes = slices.DeleteFunc(log.changes, func(c change) bool { return c.at.After(l.at) })
		return
	}
	log.changes = slices.DeleteFunc(log.changes, func(c change) bool { return c.subject == l.current })
	delete(log.operators, l.current.name)
}
