// Package timeline folds a recording's events into what rules reason about:
// condition intervals, upgrade windows, operators' turns and node windows.
// It is a pure function of the events and its options, and knows no rule.
package timeline

import (
	"maps"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// MachineConfig is the operator that reboots the nodes.
const MachineConfig = "machine-config"

// Options are the thresholds that shape a timeline.
type Options struct {
	Scope recording.Scope
	// Stages is the order of an update. "*" stands for every operator not named.
	Stages        [][]string
	UpgradeSettle time.Duration
	RolloutQuiet  time.Duration
	JoinSettle    time.Duration
	JoinMax       time.Duration
	// TurnLimit is how long an operator's turn may take before it is an obstacle. It may be nil.
	TurnLimit func(operator string) time.Duration
	// Overrides take the place of what the input says.
	Overrides recording.Facts
	// Now, if set, extends a recording that is still being written.
	Now time.Time
}

// Timeline is one run.
type Timeline struct {
	// Span is the observed stretch.
	Span
	Fidelity recording.Fidelity
	Scope    recording.Scope
	Cluster  Cluster
	// Version is the last ClusterVersion, or nil.
	Version *recording.ClusterVersion
	// Installed is when the installation completed: From if it already had, and
	// zero if it never did.
	Installed time.Time
	// Upgrades are the hops whose windows overlap the recording, in order.
	Upgrades []*Upgrade
	// Judged are the stretches that are surely in Scope, in order, and
	// PerhapsJudged those that may be.
	Judged        []Span
	PerhapsJudged []Doubt
	// Operators, Nodes and Pools are sorted by name.
	Operators []*Operator
	Nodes     []*Node
	Pools     []*Pool
	// Joins are the windows of the workers that were added, in order.
	Joins []Join
	// Pods are the troubles of pods, in order.
	Pods []PodTrouble
	// UnwatchedNamespaces says why, for each namespace whose pods were not seen.
	UnwatchedNamespaces map[string]string
	Gaps                []Gap
	// Sources says which optional kinds the input has.
	Sources map[recording.Kind]recording.Source
	Notes   []string
	// End is the last end record, or nil.
	End *recording.End

	opts     Options
	versions history[recording.ClusterVersion]
	// drains has the looks at each node's drains, and budgets those that never allow an eviction.
	drains  map[string]history[recording.Drain]
	budgets []recording.Budget
	// hosted is set if the control plane is updated apart from the nodes.
	hosted bool
	sight  map[recording.Kind]*sight
	// shortlists is nil until it is needed.
	shortlists *shortlists
	// missing are the notes that say that the input lacks some of its events.
	missing []string
	// notPlaced are the stretches in which an upgrade may or may not have been under way.
	notPlaced []Doubt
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
	f := fold(rec.Events, opts.Now)
	t := build(f, rec.Header.Fidelity, opts)
	// Only a timeline shows which silences were gaps, and those change the timeline.
	if gaps := t.untrustedSilences(); len(gaps) > 0 {
		f.gaps = append(f.gaps, gaps...)
		t = build(f, rec.Header.Fidelity, opts)
	}
	return t
}

func build(f *folded, fidelity recording.Fidelity, opts Options) *Timeline {
	t := &Timeline{
		Span:     f.span,
		Fidelity: fidelity,
		Scope:    opts.Scope,
		Version:  f.versions.last(),
		Gaps:     f.gaps,
		Sources:  f.sources,
		Notes:    f.notes,
		End:      f.end,
		opts:     opts,
		versions: f.versions,
		drains:   f.drains,
		budgets:  f.budgets,
		missing:  f.missing,
		sight:    map[recording.Kind]*sight{},
	}
	for _, kind := range []recording.Kind{
		recording.KindOperator, recording.KindClusterVersion, recording.KindNode, recording.KindPool, recording.KindPod,
	} {
		t.sight[kind] = t.newSight(kind, f.listed[kind])
	}
	t.Pods, t.UnwatchedNamespaces = f.pods.finish(t.To), f.pods.unwatched
	t.Installed = t.installed()
	t.hosted = f.topology(opts.Overrides) == string(configv1.ExternalTopologyMode)
	for _, name := range slices.Sorted(maps.Keys(f.pools)) {
		t.Pools = append(t.Pools, newPool(name, f.pools[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(f.nodes)) {
		t.Nodes = append(t.Nodes, t.newNode(name, f.nodes[name]))
	}
	t.Joins = t.joins()
	t.Upgrades = t.upgrades()
	t.Cluster = t.cluster(f, opts.Overrides)
	releases := t.releasesInHistory()
	t.Operators = t.operators(f.operators, releases)
	for _, u := range t.Upgrades {
		t.addTurns(u)
	}
	t.placeJudged()
	return t
}

func (t *Timeline) installed() time.Time {
	for _, r := range t.versions {
		if r.state == nil {
			continue
		}
		for _, entry := range r.state.History {
			if !entry.Completed {
				continue
			}
			if r.initial {
				return t.From
			}
			return r.date(entry.Ended)
		}
	}
	if t.Version == nil || t.Fidelity == recording.Changes {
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
