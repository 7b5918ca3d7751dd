// Package origin imports what openshift-tests (openshift/origin) leaves behind:
// build logs, event lines, interval files and cluster data.
//
// Each file becomes a Log of changes (lines.go, intervals.go). The logs of one
// job are merged (merge.go) and folded into a recording's events (fold.go).
package origin

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Richness orders the kinds of log by how much they show.
type Richness int

const (
	// Spans are the stretches of bad conditions, and no versions.
	Spans Richness = iota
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
	spans   map[spanKey]span
	// operators includes those whose changes are all of no interest.
	operators map[string]bool
	// first is the time of the first change, and last how far the monitor is known to have watched.
	first, last time.Time
	// ended is set if last is the monitor's own end rather than its last sign of life.
	ended bool
	// poolsCompleted counts the times that the upgrade test printed that every pool was updated.
	poolsCompleted int
	// Selection is set if the events are quoted in another document, which may have left out any.
	Selection bool
	// calendar is set until the year is known.
	calendar *calendar
	notes    []string
	// missing are notes on events that were lost, which rules out a pass.
	missing []string

	moments moments
	weight  *recording.Weight
}

func newLog(name string, richness Richness, weight *recording.Weight) *Log {
	return &Log{Name: name, Richness: richness, spans: map[spanKey]span{}, operators: map[string]bool{}, weight: weight}
}

// Empty reports whether the log has nothing on any operator or on ClusterVersion.
func (l *Log) Empty() bool {
	onClusterVersion := func(c change) bool { return c.subject == clusterVersion }
	return len(l.operators) == 0 && !slices.ContainsFunc(l.changes, onClusterVersion)
}

// weightOfAccount is what a change takes while it is being told from its repeats.
const weightOfAccount = 500

func (l *Log) add(i *interval) {
	c := i.change()
	if c.topic == "" && (i.condition == "" || i.kind != recording.KindOperator) {
		return
	}
	l.weight.Keep(weightOfAccount + len(i.text))
	if i.kind == recording.KindOperator {
		l.operators[i.name] = true
	}
	if l.first.IsZero() || c.at.Before(l.first) {
		l.first = c.at
	}
	if c.topic == "" {
		return
	}
	if i.isSpan && !i.saysChanged && i.condition != "" {
		l.addSpan(c, i.length)
		return
	}
	l.moments.add(c)
}

// close ends the reading.
func (l *Log) close() {
	l.changes, l.moments = l.moments.changes(), moments{}
	onOperator := func(c change) bool { return c.kind == recording.KindOperator }
	if !slices.ContainsFunc(l.changes, onOperator) && len(l.spans) > 0 {
		l.Richness = Spans
	}
}

func byTime(a, b change) int { return a.at.Compare(b.at) }
