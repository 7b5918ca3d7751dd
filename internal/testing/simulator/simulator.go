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
// format is saved (save.go). The informing rules' truth is read off those writes
// (informing.go), and limits.go says what a save must and may be judged as.
//
// What it makes:
//
//   - Clusters of 6 to 18 operators and 2 to 8 nodes, hosted, single-node or neither,
//     with new, recreated, leftover and add-on operators and a paused pool.
//   - Minor and patch upgrades, two hops, a retarget, a rollback and a move to multi-arch.
//   - Faults: outages, removed conditions, overruns, versions that are taken back, stalls,
//     flips for a new worker, and what six informing rules forbid. Decoys are their innocent
//     look-alikes. Nothing is planted within 5 s of a window's edge, or about a minute of a limit.
//   - Chains of obstacles, from a refused release to a budget's peer.
//   - Streams with times and without, a recording, a build log, e2e-events and a snapshot.
//   - Damage, one or two at once: a restarted watch, a cut or torn file, a late start, a kind
//     left out, one operator alone, a stale event, a wrong clock and the recorder's gaps.
//
// A save that lost nothing must give the truth in every blocking case, and name each obstacle
// within 15 s of its times and after its cause. One in a format that shows less may be
// inconclusive, but must fail an outage before Completed. A damaged one may also be refused.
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
	// singleNodeGrace is how long after the window a single node's outage may clear.
	singleNodeGrace = 5 * time.Minute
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

// Case names a rule held against an operator, or against the whole run.
type Case struct{ Rule, Operator string }

func (c Case) String() string { return strings.TrimSpace(c.Rule + " " + c.Operator) }

// Proof says how surely a violation breaks its rule.
type Proof string

// The degrees of proof.
const (
	// Certain must fail its case, if the files show it.
	Certain Proof = "must fail"
	// Unproven is never a pass. A failure and an inconclusive case are both right.
	Unproven Proof = "must not pass"
	// Borderline is too near an edge, or the manual leaves it open. Any outcome is right.
	Borderline Proof = "may fail"
)

// Violation is a stretch in which a rule was broken.
type Violation struct {
	Case
	// span starts when the fault begins to count.
	span
	Proof Proof
}

// Run is one cluster's history, and the truth about it.
type Run struct {
	Seed uint64
	// Violations are of the blocking rules. There are none if the run conforms.
	Violations []Violation
	// Informing has the violations of InformingRules.
	Informing []Violation

	epoch          time.Time
	end            moment
	hosted, single bool
	// stalled is set if the last upgrade never finishes.
	stalled bool
	hops    []*hop
	updates []update
	// windows are in order. Each runs until its work finished, without the time to settle.
	windows []span
	// away has the stretches in which a single node's API server is down.
	away []span
	// decoys are the outages outside every window, and exempt those of a single node that clear.
	decoys, exempt []Violation
	// vanished names the operators whose object or condition is missing at some time in a window.
	vanished []string
	// obstacles are those that were planted, and suspects all the objects that may be named as one.
	obstacles, suspects []Obstacle
	links               []Link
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
	s.writes = s.store.play(s.end, s.away)
	s.findInforming()
	return s.Run
}

// Story tells what happens in the run, a line for each thing that was scripted.
func (r *Run) Story() string {
	lines := slices.Clone(r.story)
	for _, v := range r.Violations {
		lines = append(lines, line{v.from, fmt.Sprintf("VIOLATION: %s %s", v.Case, r.Describe(v))})
	}
	for _, v := range r.Informing {
		lines = append(lines, line{min(v.from, r.end), fmt.Sprintf("INFORMING: %s %s", v.Case, r.Describe(v))})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.at, b.at) })
	var story strings.Builder
	for _, l := range lines {
		if l.at > r.end {
			break
		}
		fmt.Fprintf(&story, "%s  %s\n", r.clock(l.at), l.text)
	}
	fmt.Fprintf(&story, "%s  the run ends\n", r.clock(r.end))
	return story.String()
}

func (r *Run) time(t moment) time.Time { return r.epoch.Add(t) }

// stamp is a time as an object holds it, in whole seconds.
func (r *Run) stamp(t moment) time.Time { return r.time(t).Truncate(time.Second) }

func (r *Run) clock(t moment) string { return r.time(t).Format(time.TimeOnly) }

// Describe says what a violation asks of its case, and when it was.
func (r *Run) Describe(v Violation) string {
	if v.to > r.end {
		return fmt.Sprintf("%s, from %s to the end", v.Proof, r.clock(v.from))
	}
	return fmt.Sprintf("%s, from %s to %s", v.Proof, r.clock(v.from), r.clock(v.to))
}
