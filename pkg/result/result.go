// Package result holds the outcome of judging one run. It is the schema of
// result.json.
package result

import (
	"slices"
	"time"
)

// SchemaVersion is the version of result.json. Keys are added without raising it.
const SchemaVersion = 1

// Result is the judgement of one run.
type Result struct {
	SchemaVersion int `json:"schemaVersion"`
	// Verdict is Pass, Fail or Inconclusive.
	Verdict Outcome `json:"verdict"`
	Run     Run     `json:"run,omitzero"`
	// From and To bound what was observed.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// Stopped is set if the input is the recording of a run that was stopped in good order,
	// so that an unfinished upgrade may well have gone on.
	Stopped bool `json:"stopped,omitzero"`
	// FromLog is set if the input is openshift-tests' log or intervals, which show only changes.
	FromLog bool `json:"fromLog,omitzero"`
	// Scope is "upgrade" or "all".
	Scope    string    `json:"scope"`
	Cluster  Cluster   `json:"cluster"`
	Upgrades []Upgrade `json:"upgrades,omitempty"`
	// Operators are the only ones that were judged, sorted. It is empty if all were.
	Operators []string `json:"operators,omitempty"`
	// Obstacles has the open ones first. Each root is followed by what it led to.
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	// Turns are in the order of hops, then of stages, then of names.
	Turns []Turn `json:"turns,omitempty"`
	// Nodes are in the order in which their updates began.
	Nodes []NodeUpdate `json:"nodes,omitempty"`
	// Probes are sorted by name.
	Probes []Probe `json:"probes,omitempty"`
	Gaps   []Gap   `json:"gaps,omitempty"`
	// OutsideWindows are the outages that were seen in time which is not judged.
	OutsideWindows []Outage `json:"outsideWindows,omitempty"`
	// Notes say what was assumed or left out.
	Notes []string `json:"notes,omitempty"`
	Rules []Rule   `json:"rules"`
	// Cases are in the order of Rules, then by operator.
	Cases []Case `json:"cases"`
}

// Outage is a stretch in which an operator was unavailable or Degraded.
type Outage struct {
	Operator string `json:"operator"`
	// Condition is what it began as, such as "Available=False".
	Condition string    `json:"condition"`
	Reason    string    `json:"reason"`
	Message   string    `json:"message"`
	From      time.Time `json:"from"`
	To        time.Time `json:"to"`
	// Open is set if it had not cleared when the input ended.
	Open bool `json:"open,omitzero"`
}

// Cluster holds what the input, or a flag, revealed. An empty field is unknown,
// even where the rules went on with an assumption.
type Cluster struct {
	Topology string `json:"topology,omitempty"`
	Platform string `json:"platform,omitempty"`
	// Architectures lists those of the nodes, sorted.
	Architectures []string `json:"architectures,omitempty"`
	// Releases lists, as major.minor, the target of each upgrade, or with no
	// upgrade the running release. Under scope "all" it has both.
	Releases []string `json:"releases,omitempty"`
	// Nodes is the peak number of nodes.
	Nodes int `json:"nodes,omitzero"`
}

// Upgrade is one hop from a release to another.
type Upgrade struct {
	FromVersion string `json:"fromVersion"`
	ToVersion   string `json:"toVersion"`
	// Kind is empty for an ordinary update.
	Kind    UpgradeKind `json:"kind,omitempty"`
	Started time.Time   `json:"started"`
	// Completed is when the control plane had the release, or zero if that was not seen.
	Completed time.Time `json:"completed,omitzero"`
	// Finished is when the release was Completed and every unpaused pool
	// updated. It is zero if that was not seen.
	Finished time.Time `json:"finished,omitzero"`
	// Superseded is set if the next hop began before this one finished.
	Superseded bool `json:"superseded,omitzero"`
}

// UpgradeKind marks a hop that is no ordinary update.
type UpgradeKind string

const (
	// Rollback goes back to an earlier release.
	Rollback UpgradeKind = "rollback"
	// MultiArch keeps the version, and moves to its image for all architectures.
	MultiArch UpgradeKind = "multi-arch"
)

// Gap is a stretch in which one kind of object was not watched.
type Gap struct {
	Kind  string    `json:"kind"`
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
	Cause string    `json:"cause"`
	// Closure is resumed, unchanged or walked where nothing was lost, and
	// inferred, relisted (pods), lost or open where something may have been.
	Closure string `json:"closure"`
	// Inferred names the objects whose history was lost.
	Inferred []string `json:"inferred,omitempty"`
}

// Rule describes a rule that was applied.
type Rule struct {
	Name string `json:"name"`
	// Sentence ends the rule's test names and never changes.
	Sentence string `json:"sentence"`
	Remedy   string `json:"remedy"`
	// NotApplied says why a blocking rule, or one that would be but for the policy, decided nothing.
	NotApplied string `json:"notApplied,omitempty"`
}

// Rule returns the rule of that name, or the zero Rule.
func (r *Result) Rule(name string) Rule {
	for _, rule := range r.Rules {
		if rule.Name == name {
			return rule
		}
	}
	return Rule{}
}

// Judges reports whether the operator is among those that the run was asked to judge.
func (r *Result) Judges(operator string) bool {
	return len(r.Operators) == 0 || slices.Contains(r.Operators, operator)
}
