// Package origin imports what openshift-tests (openshift/origin) leaves behind:
// build logs, event lines, interval files and cluster data.
//
// Each file becomes a Log of changes (lines.go, intervals.go). The logs of one
// job are merged (merge.go) and folded into a recording's events (fold.go).
package origin

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
)

// Richness orders the kinds of log by how much they show.
type Richness int

const (
	// Quoted events are those in another document, which may have left out any.
	Quoted Richness = iota
	// Spans are the stretches of bad conditions, and no versions.
	Spans
	// Lines are instants as text, possibly only the tail of a log.
	Lines
	// Intervals are all that the monitor recorded.
	Intervals
)

// Log is what one file shows.
type Log struct {
	Name     string
	Richness Richness
	// Facts is what a build log says of the cluster in passing.
	Facts recording.Facts

	// changes is sorted by time once the log is closed.
	changes []change
	// operators includes those whose changes are all of no interest.
	operators map[string]bool
	// first is the time of the first change, and last how far the monitor is known to have watched.
	first, last time.Time
	// ended is set if last is the monitor's own end rather than its last sign of life.
	ended bool
	// poolsCompleted counts the times that the upgrade test printed that every pool was updated.
	poolsCompleted int
	// calendar is set until the year is known.
	calendar *calendar
	notes    []recording.Event

	// moments are in the order in which they first came, until the log is closed. run numbers
	// the stretches of changes that share a time, and at is that of the last.
	moments []*moment
	byKey   map[key]*moment
	run     int
	at      time.Time
	weight  *recording.Weight
}

func newLog(name string, richness Richness, weight *recording.Weight) *Log {
	return &Log{Name: name, Richness: richness, byKey: map[key]*moment{}, operators: map[string]bool{}, weight: weight}
}

// note adds a sentence for the report. One on events that were lost rules out a pass.
func (l *Log) note(lost bool, format string, args ...any) {
	l.notes = append(l.notes, recording.Event{Note: fmt.Sprintf(format, args...), Incomplete: lost})
}

// Empty reports whether the log has nothing on any operator or on ClusterVersion.
func (l *Log) Empty() bool {
	onClusterVersion := func(c change) bool { return c.subject == clusterVersion }
	return len(l.operators) == 0 && !slices.ContainsFunc(l.changes, onClusterVersion)
}

// weightOfMoment is what a change takes while it is being told from its repeats.
const weightOfMoment = 500

// key is the time of a change to a track, and the length of a span or the status of an instant.
type key struct {
	track
	at     time.Time
	length time.Duration
	status recording.Status
}

// moment has the changes to one track at one time. A condition can flip and flip back within
// it, and a log may print it several times, each perhaps in part.
type moment struct {
	changes []change
	// next is how far the present printing, which is that of run, has come.
	run, next int
}

func (l *Log) add(c change) {
	if c.topic == "" && (c.condition == "" || c.kind != recording.KindOperator) {
		return
	}
	l.weight.Keep(weightOfMoment + len(c.text))
	if c.kind == recording.KindOperator {
		l.operators[c.name] = true
	}
	if c.subject == clusterVersion { // An operator that is stuck may leave no other trace.
		for name := range cvomessage.Operators(c.text) {
			l.operators[name] = true
		}
	}
	if l.first.IsZero() || c.at.Before(l.first) {
		l.first = c.at
	}
	if c.topic == "" || c.isSpan && restStatuses[c.topic] == "" {
		return
	}
	k := key{track: c.track, at: c.at}
	if c.isSpan {
		k.length, k.status = c.length, c.status
	} else if !c.at.Equal(l.at) {
		l.run, l.at = l.run+1, c.at
	}
	m := l.byKey[k]
	if m == nil {
		m = &moment{}
		l.byKey[k], l.moments = m, append(l.moments, m)
	}
	if m.run != l.run {
		m.run, m.next = l.run, 0
	}
	const lookAhead = 16
	from := max(m.next-1, 0)
	if i := slices.IndexFunc(m.changes[from:min(from+lookAhead, len(m.changes))], c.repeats); i >= 0 {
		m.next = from + i + 1
	} else {
		m.changes, m.next = append(m.changes, c), len(m.changes)+1
	}
}

// repeats ignores a condition's text, to which JUnit output adds.
func (c change) repeats(earlier change) bool {
	return c.status == earlier.status && (c.topic != versions || c.text == earlier.text)
}

// close ends the reading.
func (l *Log) close() {
	for _, m := range l.moments {
		l.changes = append(l.changes, m.changes...)
	}
	l.moments, l.byKey = nil, nil
	slices.SortStableFunc(l.changes, byTime)
	isInstant := func(c change) bool { return c.kind == recording.KindOperator && !c.isSpan }
	isSpan := func(c change) bool { return c.isSpan }
	if !slices.ContainsFunc(l.changes, isInstant) && slices.ContainsFunc(l.changes, isSpan) {
		l.Richness = Spans
	}
}

func byTime(a, b change) int { return a.at.Compare(b.at) }
