// Package timeline turns what a recording shows into what rules reason about: the
// intervals of conditions, upgrade windows, operators' turns and nodes' joins.
//
// It promises that each of those whose edges are not all known is a [sight.Set] which
// holds the truth. It is a pure function of the events and its options, and knows no rule.
package timeline

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// Span is a stretch of time, both ends included.
type Span = sight.Span

// Options are the thresholds that shape a timeline.
type Options struct {
	Scope recording.Scope
	// Stages is the order of an update. "*" stands for every operator not named.
	Stages        [][]string
	UpgradeSettle time.Duration
	RolloutQuiet  time.Duration
	JoinSettle    time.Duration
	JoinMax       time.Duration
	// Overrides take the place of what the input says.
	Overrides recording.Facts
	// Now, if set, extends a recording that is still being written.
	Now time.Time
}

// stageOf counts from 0.
func (o *Options) stageOf(operator string) int {
	for _, name := range []string{operator, "*"} {
		if i := slices.IndexFunc(o.Stages, func(stage []string) bool { return slices.Contains(stage, name) }); i >= 0 {
			return i
		}
	}
	return len(o.Stages)
}

// Timeline is one run.
type Timeline struct {
	// Span is the observed stretch.
	Span
	Options
	Sight   *sight.Map
	Cluster Cluster
	// Version is the last ClusterVersion, or nil.
	Version *recording.ClusterVersion
	// Installed is when the installation completed: From if it already had, and
	// zero if it never did.
	Installed time.Time
	// Upgrades are the hops whose windows overlap the recording, in order.
	Upgrades []*Upgrade
	// InUpgrade is their windows, and Judged the time that is in Scope.
	InUpgrade, Judged sight.Set
	// Rebooting is the time in which nodes were being rebooted, and Joining that in which a worker was joining.
	Rebooting, Joining sight.Set
	// Operators, Nodes and Pools are sorted by name.
	Operators []*Operator
	Nodes     []*Node
	Pools     []*Pool
	// Joins are the windows of the workers that were added, in order.
	Joins []Join
	// Pods are the troubles of pods, in order.
	Pods []PodTrouble

	// unknownUpgrade is the time in which one may have been under way that is not among Upgrades.
	unknownUpgrade sight.Set
	// draining is the time in Rebooting in which a node was being emptied, or was away.
	draining sight.Set
	// operators and nodes are by name.
	operators map[string]*Operator
	nodes     map[string]*Node
}

// Ref carries a timeline through a public package without making it part of that
// package's API.
type Ref struct{ timeline *Timeline }

// Ref returns a reference to the timeline.
func (t *Timeline) Ref() Ref { return Ref{t} }

// Of returns the timeline that is referred to.
func Of(ref Ref) *Timeline { return ref.timeline }

// Build folds the recording.
func Build(rec *recording.Recording, opts Options) *Timeline {
	m := sight.Of(rec, opts.stageOf, opts.Now)
	t := &Timeline{Span: m.Span, Options: opts, Sight: m, Version: m.Versions.Last(), Pods: podTroubles(m)}
	t.Installed, t.operators, t.nodes = t.installed(), map[string]*Operator{}, map[string]*Node{}
	for _, name := range slices.Sorted(maps.Keys(m.Pools)) {
		t.Pools = append(t.Pools, &Pool{name, m.Pools[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(m.Nodes)) {
		t.nodes[name] = t.newNode(name, m.Nodes[name])
		t.Nodes = append(t.Nodes, t.nodes[name])
	}
	t.Cluster = t.cluster()
	t.placeJoins()
	t.Upgrades = t.upgrades()
	releases := m.Releases()
	for _, name := range t.OperatorNames() {
		t.operators[name] = t.newOperator(name, m.Operators[name], releases)
		t.Operators = append(t.Operators, t.operators[name])
	}
	for _, u := range t.Upgrades {
		t.addTurns(u)
	}
	t.placeWindows()
	return t
}

func (t *Timeline) installed() time.Time {
	for _, r := range t.Sight.Versions {
		for _, entry := range cmp.Or(r.State, &recording.ClusterVersion{}).History {
			if entry.Completed && r.Initial {
				return t.From
			}
			if entry.Completed {
				return r.Date(entry.Ended)
			}
		}
	}
	if t.Version == nil {
		return t.From // Nothing says that it is still installing.
	}
	return time.Time{}
}

// LastUpgrade returns the newest hop, or nil.
func (t *Timeline) LastUpgrade() *Upgrade {
	if len(t.Upgrades) == 0 {
		return nil
	}
	return t.Upgrades[len(t.Upgrades)-1]
}

// UnderWay returns the upgrade that is unfinished at the end, or nil.
func (t *Timeline) UnderWay() *Upgrade {
	if u := t.LastUpgrade(); u != nil && u.Finished.IsZero() {
		return u
	}
	return nil
}
