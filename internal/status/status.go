// Package status says how a cluster stands at the last moment of a timeline: how far
// its upgrade is, or which was the last, and what is in the way. The status command
// prints that, and the live view draws from it.
package status

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/estimate"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const schemaVersion = 1

// Phase says whether a release is being applied.
type Phase string

// The phases of a cluster.
const (
	Installing Phase = "installing"
	Upgrading  Phase = "upgrading"
	Idle       Phase = "idle"
	// Unknown is that of input which has no ClusterVersion.
	Unknown Phase = "unknown"
)

// Status is the output of `status --output json`, so every key is a promise.
type Status struct {
	SchemaVersion int       `json:"schemaVersion"`
	Time          time.Time `json:"time"`
	Phase         Phase     `json:"phase"`
	// Version is the release that the cluster is at, or is working towards.
	Version string `json:"version,omitempty"`
	// Target is the version that it was asked about, if any.
	Target string `json:"target,omitempty"`
	// Upgrade is the one under way, or else the last. It is nil if there has been none.
	Upgrade *result.Upgrade `json:"upgrade,omitempty"`
	Progress
	// Estimate is nil unless an upgrade is under way, and nothing blocks it.
	Estimate *result.Estimate `json:"estimate,omitempty"`
	// Obstacles are in the way of the upgrade that is under way, or else of the next.
	// Each root is followed by what it led to.
	Obstacles []result.Obstacle `json:"obstacles"`
	// Unchecked are the kinds that could be in the way without that showing.
	Unchecked []Unchecked `json:"unchecked,omitempty"`
	Notes     []string    `json:"notes,omitempty"`

	// hop is Upgrade's name.
	hop string
}

// Of returns the status at the end of what was judged.
func Of(j *judge.Judgement) *Status { return new(Gate).Status(j) }

// Status returns the status at the end of what was judged, as it bears on the gate.
func (g *Gate) Status(j *judge.Judgement) *Status {
	t := j.Timeline
	s := &Status{
		SchemaVersion: schemaVersion,
		Time:          t.To,
		Phase:         PhaseOf(t),
		Progress:      ProgressOf(j),
		Estimate:      estimate.Of(j),
		Obstacles:     j.InTheWayOf(g.To),
		Target:        g.To,
		Unchecked:     g.unchecked(t),
		Notes:         t.Sight.Notes,
	}
	s.Notes = slices.Concat(s.Notes, g.accept(s.Obstacles, t.Sight.Budgets), passingBudgets(t, s.Obstacles))
	if hops := upgrades(j); len(hops) > 0 {
		last := len(hops) - 1
		s.Upgrade, s.hop = &hops[last], describe.Hop(&result.Result{Upgrades: hops}, last)
	}
	if t.Version != nil && len(t.Version.History) > 0 {
		s.Version = t.Version.History[0].Version
	}
	return s
}

// SplitAside tells the obstacles that the upgrade is waiting for from those that it is not.
func SplitAside(obstacles []result.Obstacle) (holding, aside []result.Obstacle) {
	for _, o := range obstacles {
		if o.Aside {
			aside = append(aside, o)
		} else {
			holding = append(holding, o)
		}
	}
	return holding, aside
}

// PhaseOf returns the phase at the end.
func PhaseOf(t *timeline.Timeline) Phase {
	u := t.LastUpgrade()
	switch {
	case u != nil && u.Finished.IsZero():
		return Upgrading
	case t.Version == nil:
		return Unknown
	case t.Installed.IsZero():
		return Installing
	}
	return Idle
}

// upgrades falls back on the ClusterVersion's history, which dates only the control plane's part.
func upgrades(j *judge.Judgement) []result.Upgrade {
	past := j.Timeline.PastUpgrade()
	if len(j.Upgrades) > 0 || past == nil {
		return j.Upgrades
	}
	return []result.Upgrade{{
		FromVersion: past.FromVersion, ToVersion: past.ToVersion, Kind: j.Timeline.KindOf(past),
		Started: past.Opened, Completed: past.Completed,
	}}
}
