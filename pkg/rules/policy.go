package rules

import (
	"maps"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
)

// Level is how much a rule counts.
type Level string

// The levels that a policy can give a rule.
const (
	Blocking  Level = "blocking"
	Informing Level = "informing"
	Off       Level = "off"
)

// Policy holds every threshold. Its tags are the keys of a policy file.
type Policy struct {
	TimeLimit struct {
		Default   time.Duration            `yaml:"default"`
		Operators map[string]time.Duration `yaml:"operators"`
		// MaxNodes is the largest peak number of nodes that is judged.
		MaxNodes int `yaml:"maxNodes"`
	} `yaml:"timeLimit"`
	ScaleUp struct {
		Settle time.Duration `yaml:"settle"`
		// Max caps a node's window, counted from its creation.
		Max time.Duration `yaml:"max"`
	} `yaml:"scaleUp"`
	Upgrade struct {
		Settle time.Duration `yaml:"settle"`
		// RolloutQuiet is how long Progressing must stay False, after an operator
		// is done, for its own rollout to be over.
		RolloutQuiet time.Duration `yaml:"rolloutQuiet"`
		// StalledDrain is how long a drain lasts before a run reads the pods of its node.
		StalledDrain time.Duration `yaml:"stalledDrain"`
	} `yaml:"upgrade"`
	AnnouncesUpgrade struct {
		// After is the longest turn that may go unannounced.
		After time.Duration `yaml:"after"`
	} `yaml:"announcesUpgrade"`
	DegradedFlapping struct {
		Count  int           `yaml:"count"`
		Within time.Duration `yaml:"within"`
	} `yaml:"degradedFlapping"`
	CrashLoop struct {
		// After is the longest crash loop that may go unreported.
		After time.Duration `yaml:"after"`
		// NodeSettle is how long a node must have been Ready to count as settled.
		NodeSettle time.Duration `yaml:"nodeSettle"`
	} `yaml:"crashLoop"`
	UpgradeTime struct {
		// Default is the longest time from an upgrade's start until it is Completed.
		Default time.Duration `yaml:"default"`
		// Clusters replaces it for an architecture, or else a topology, or else a platform.
		Clusters map[string]time.Duration `yaml:"clusters"`
	} `yaml:"upgradeTime"`
	NodeUpdate struct {
		// Node is the longest update of one node.
		Node time.Duration `yaml:"node"`
		// Pool is how long a pool may go on after the upgrade is Completed.
		Pool time.Duration `yaml:"pool"`
	} `yaml:"nodeUpdate"`
	// Stages is the order of an update. "*" stands for every operator not named.
	Stages [][]string `yaml:"stages"`
	// Topologies are those on which available and degraded are enforced.
	Topologies []string `yaml:"topologies"`
	// Probes are asked by a run, besides those of its flags.
	Probes []Probe `yaml:"probes,omitempty"`
	// Rules overrides the rules' own levels.
	Rules map[string]Level `yaml:"rules"`

	// added are the rules besides the built-in ones.
	added []Rule
	// named are the operators that those of a policy file are confined to.
	named []string
	// conditions are the types that those are about.
	conditions []string
}

// DefaultPolicy is the documented policy.
func DefaultPolicy() Policy {
	var p Policy
	p.TimeLimit.Default = 30 * time.Minute
	p.TimeLimit.Operators = map[string]time.Duration{"machine-config": 90 * time.Minute}
	p.TimeLimit.MaxNodes = 250
	p.ScaleUp.Settle = 2 * time.Minute
	p.ScaleUp.Max = 30 * time.Minute
	p.Upgrade.Settle = 2 * time.Minute
	p.Upgrade.RolloutQuiet = 5 * time.Minute
	p.Upgrade.StalledDrain = time.Minute
	p.AnnouncesUpgrade.After = 3 * time.Minute
	p.DegradedFlapping.Count = 3
	p.DegradedFlapping.Within = 10 * time.Minute
	p.CrashLoop.After = 5 * time.Minute
	p.CrashLoop.NodeSettle = 5 * time.Minute
	p.UpgradeTime.Default = 100 * time.Minute
	p.UpgradeTime.Clusters = map[string]time.Duration{
		"s390x": 130 * time.Minute, "ppc64le": 80 * time.Minute, "SingleReplica": 65 * time.Minute,
		"AWS": 85 * time.Minute, "GCP": 90 * time.Minute, "BareMetal": 80 * time.Minute, "VSphere": 95 * time.Minute,
	}
	p.NodeUpdate.Node = 30 * time.Minute
	p.NodeUpdate.Pool = 30 * time.Minute
	p.Stages = [][]string{
		{"config-operator"},
		{"etcd", "kube-apiserver"},
		{"kube-controller-manager", "kube-scheduler"},
		{"cloud-controller-manager"},
		{"machine-api", "control-plane-machine-set", "cluster-api"},
		{"baremetal"},
		{"*"},
		{"olm"},
		{"dns", "network"},
		{"machine-config"},
	}
	p.Topologies = vocabulary.Names(configv1.HighlyAvailableTopologyMode, configv1.HighlyAvailableArbiterMode,
		configv1.DualReplicaTopologyMode, configv1.ExternalTopologyMode)
	p.Rules = map[string]Level{}
	return p
}

// StrictPolicy follows the wording in openshift/api.
func StrictPolicy() Policy {
	p := DefaultPolicy()
	p.TimeLimit.Default = 20 * time.Minute
	p.TimeLimit.MaxNodes = 249
	p.Rules = map[string]Level{"node-reboot": Blocking, "announces-upgrade": Blocking}
	return p
}

// Limit is how long the operator's turn may take.
func (p *Policy) Limit(operator string) time.Duration {
	if limit, ok := p.TimeLimit.Operators[operator]; ok {
		return limit
	}
	return p.TimeLimit.Default
}

// Operators returns the operators that have a limit or a rule of their own, sorted.
func (p *Policy) Operators() []string {
	names := slices.AppendSeq(slices.Clone(p.named), maps.Keys(p.TimeLimit.Operators))
	slices.Sort(names)
	return slices.Compact(names)
}
