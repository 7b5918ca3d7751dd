// Package simulator makes up upgrades whose right verdict is known, and saves
// them as people do: in every format that check reads, whole or damaged.
//
// The truth is what the script planted, by the documented policy. Nothing here
// reads a run back or imports the timeline or the rules; package trial does the
// judging.
//
// A script plans the upgrades (upgrade.go, turn.go, machines.go) and then plants
// faults and decoys in them (faults.go). Obstacles (obstacles.go, workloads.go) are
// planted on the way. Acting it out against the controllers
// (cvo.go, pools.go) yields the API server's writes (store.go), from which every
// format is saved (save.go).
package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The default policy, as docs/policy.md gives it.
const (
	turnLimit          = 30 * time.Minute
	machineConfigLimit = 90 * time.Minute
	upgradeSettle      = 2 * time.Minute
	scaleUpSettle      = 2 * time.Minute
	rolloutQuiet       = 5 * time.Minute
)

// margin keeps what is planted clear of an edge that no observer could place.
// A pool's counts lag by up to half of it.
const margin = 10 * time.Second

// moment is a time in a run, counted from when its savers should have started.
type moment = time.Duration

// span is a stretch of a run.
type span struct{ from, to moment }

func (s span) holds(t moment) bool      { return s.from <= t && t <= s.to }
func (s span) overlaps(other span) bool { return s.from <= other.to && other.from <= s.to }
func (s span) padded() span             { return span{s.from - margin, s.to + margin} }

// Case names a blocking rule held against an operator.
type Case struct{ Rule, Operator string }

func (c Case) String() string { return strings.TrimSpace(c.Rule + " " + c.Operator) }

// Violation is a planted fault, which must fail its case.
type Violation struct {
	Case
	// span starts when the fault begins to count.
	span
}

// Run is one cluster's history, and the truth about it.
type Run struct {
	Seed uint64
	// Violations is empty if the run conforms.
	Violations []Violation

	epoch  time.Time
	end    moment
	hosted bool
	hops   []*hop
	// windows are in order. Each runs until its work finished, without the time to settle.
	windows []span
	// decoys are the outages outside every window.
	decoys []Violation
	// obstacles are those that were planted, and suspects all the objects that may be named as one.
	obstacles, suspects []Obstacle
	writes              []write
	story               []line
}

// line is a sentence of a run's story.
type line struct {
	at   moment
	text string
}

// New makes the run of a seed. About half of all runs conform.
func New(seed uint64) *Run {
	s := newScript(seed)
	s.install()
	s.planUpgrades()
	s.plantFaults()
	s.keepNodesAlive()
	s.planMessages()
	s.writes = s.store.play(s.end)
	return s.Run
}

// Story tells what happens in the run, a line for each thing that was scripted.
func (r *Run) Story() string {
	lines := slices.Clone(r.story)
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.at, b.at) })
	var story strings.Builder
	for _, l := range lines {
		fmt.Fprintf(&story, "%s  %s\n", r.clock(l.at), l.text)
	}
	fmt.Fprintf(&story, "%s  the run ends\n", r.clock(r.end))
	return story.String()
}

func (r *Run) time(t moment) time.Time { return r.epoch.Add(t) }

// stamp is a time as an object holds it, in whole seconds.
func (r *Run) stamp(t moment) time.Time { return r.time(t).Truncate(time.Second) }

func (r *Run) clock(t moment) string { return r.time(t).Format(time.TimeOnly) }
