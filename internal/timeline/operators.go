package timeline

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// ownVersion is the entry of status.versions that names an operator's release.
const ownVersion = "operator"

// Operator is one ClusterOperator's part of the timeline.
type Operator struct {
	Name string
	// Stage counts from 0 in Options.Stages.
	Stage int
	// Payload is set if it is part of the release rather than an add-on.
	Payload bool
	// Births has an entry for each time that it was created during the recording.
	Births []Birth

	Available, Degraded, Progressing Track
	// Turns has one entry for each upgrade in which it existed, if it is in the payload.
	Turns []*Turn
	// Last is its final state, or nil if it is deleted.
	Last *recording.Operator

	// Namespaces lists every namespace that it ever claimed, sorted.
	Namespaces []string

	history history[recording.Operator]
}

// longHistory is the number of revisions that is worth a goroutine.
const longHistory = 1000

// operators builds long histories side by side: most events are operators', and
// none's history depends on another's.
func (t *Timeline) operators(histories map[string]history[recording.Operator], releases map[string]bool) []*Operator {
	operators := make([]*Operator, len(histories))
	var building sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(histories)) {
		build := func() { operators[i] = t.newOperator(name, histories[name], releases, t.opts.Stages) }
		if len(histories[name]) < longHistory {
			build()
		} else {
			building.Go(build)
		}
	}
	building.Wait()
	return operators
}

func (t *Timeline) newOperator(
	name string, h history[recording.Operator], releases map[string]bool, stages [][]string,
) *Operator {
	o := &Operator{
		Name:        name,
		Stage:       stageOf(name, stages),
		Available:   t.track(h, available),
		Degraded:    t.track(h, degraded),
		Progressing: t.track(h, progressing),
		Births:      t.births(h),
		Last:        h.last(),
		history:     h,
	}
	versioned := false
	for i := range h {
		r := &h[i]
		if r.state == nil {
			continue
		}
		if before := h.before(i); before == nil || !slices.Equal(before.Namespaces, r.state.Namespaces) {
			o.Namespaces = slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.Namespaces, r.state.Namespaces))))
		}
		version := r.state.Version(ownVersion)
		versioned = versioned || version != ""
		o.Payload = o.Payload || r.state.Payload || releases[version]
	}
	// A log shows no annotations, and no version until it changes. An operator that
	// came and went is a test's.
	passing := len(o.Births) > 0 && o.Last == nil && !o.history[0].initial
	o.Payload = o.Payload || (t.Fidelity == recording.Changes && !versioned && !passing)
	return o
}

func stageOf(name string, stages [][]string) int {
	stage := len(stages)
	for i, names := range stages {
		if slices.Contains(names, name) {
			return i
		}
		if slices.Contains(names, "*") {
			stage = i
		}
	}
	return stage
}

func (t *Timeline) releasesInHistory() map[string]bool {
	releases := map[string]bool{}
	var seen []recording.HistoryEntry
	for _, r := range t.versions {
		if r.state == nil || slices.Equal(r.state.History, seen) {
			continue
		}
		seen = r.state.History
		for _, entry := range seen {
			if entry.Version != "" {
				releases[entry.Version] = true
			}
		}
	}
	return releases
}

// Rollouts returns the stretches of the operator's own rollouts.
func (o *Operator) Rollouts() Bounds {
	var rollouts Bounds
	for _, turn := range o.Turns {
		if turn.State != Waiting && !turn.leftover {
			rollouts.Widest = append(rollouts.Widest, turn.Rollout)
			rollouts.Sure = append(rollouts.Sure, turn.SureRollout)
		}
	}
	return rollouts
}

// OwnVersion is the release that the operator last reported, or "".
func (o *Operator) OwnVersion() string {
	if o.Last == nil {
		return ""
	}
	return o.Last.Version(ownVersion)
}

// SpansWhere returns the stretches in which the operator's state satisfied holds.
func (t *Timeline) SpansWhere(o *Operator, holds func(*recording.Operator) bool) []Span {
	spans := o.history.spansWhere(t.To, holds)
	if first := &o.history[0]; first.initial && holds(first.state) {
		spans[0].From = t.From
	}
	return spans
}

// TurnIn returns the operator's turn in an upgrade, or nil.
func (o *Operator) TurnIn(u *Upgrade) *Turn {
	if i := slices.IndexFunc(o.Turns, func(turn *Turn) bool { return turn.Upgrade == u }); i >= 0 {
		return o.Turns[i]
	}
	return nil
}

// VersionChange is an entry of status.versions taking a value.
type VersionChange struct {
	recording.Version
	At time.Time
}

// VersionChanges returns the operator's first versions and every change, in order.
func (o *Operator) VersionChanges() []VersionChange {
	var changes []VersionChange
	for i, r := range o.history {
		if r.state == nil {
			continue
		}
		before := o.history.before(i)
		for _, v := range r.state.Versions {
			if before == nil || before.Version(v.Name) != v.Version {
				changes = append(changes, VersionChange{v, r.at})
			}
		}
	}
	return changes
}

// changedRelease reports whether a payload operator went from one release to another.
func (o *Operator) changedRelease() bool {
	first := o.history[0].state
	if !o.Payload || first == nil {
		return false
	}
	from := first.Version(ownVersion)
	return from != "" && o.OwnVersion() != "" && from != o.OwnVersion()
}

// MayHaveCondition is false if operators were seen with all their conditions, and none ever had this type.
func (t *Timeline) MayHaveCondition(condition string) bool {
	mayHave := func(r revision[recording.Operator]) bool {
		return r.state != nil && (!r.state.AllConditions || r.state.Condition(condition).Status != "")
	}
	return len(t.Operators) == 0 ||
		slices.ContainsFunc(t.Operators, func(o *Operator) bool { return slices.ContainsFunc(o.history, mayHave) })
}
