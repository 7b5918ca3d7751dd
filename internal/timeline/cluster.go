package timeline

import (
	"cmp"
	"maps"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Cluster is what is known of the cluster. An empty field is unknown.
type Cluster struct {
	result.Cluster
	InfrastructureTopology string
	// Stated holds what the input itself said, before Options.Overrides.
	Stated recording.Facts
}

func overlay(base, over recording.Facts) recording.Facts {
	return recording.Facts{
		Topology:     cmp.Or(over.Topology, base.Topology),
		Platform:     cmp.Or(over.Platform, base.Platform),
		Architecture: cmp.Or(over.Architecture, base.Architecture),
		Release:      cmp.Or(over.Release, base.Release),
		Nodes:        cmp.Or(over.Nodes, base.Nodes),
	}
}

func (t *Timeline) cluster() Cluster {
	var c Cluster
	for _, facts := range t.Sight.Facts {
		c.Stated = overlay(c.Stated, facts)
	}
	seen := recording.Facts{Nodes: t.peakNodes(t.Span)}
	if infra := t.Sight.Infrastructure; infra != nil {
		seen.Topology, seen.Platform = infra.ControlPlaneTopology, infra.Platform
		c.InfrastructureTopology = infra.InfrastructureTopology
	}
	c.Stated = overlay(c.Stated, seen)
	facts := overlay(c.Stated, t.Overrides)
	c.Topology, c.Platform, c.Nodes = facts.Topology, facts.Platform, facts.Nodes

	for _, n := range t.Nodes {
		for _, r := range n.History {
			if r.State != nil && r.State.Architecture != "" && !slices.Contains(c.Architectures, r.State.Architecture) {
				c.Architectures = append(c.Architectures, r.State.Architecture)
			}
		}
	}
	slices.Sort(c.Architectures)
	if t.Overrides.Architecture != "" || (len(c.Architectures) == 0 && facts.Architecture != "") {
		c.Architectures = []string{facts.Architecture}
	}
	return c
}

// peakNodes counts the most nodes that there were at once in s, or without their list the machines in the pools.
func (t *Timeline) peakNodes(s Span) (peak int) {
	changes := map[time.Time]int{}
	if t.Sight.Shows(sight.NodeList) {
		for _, n := range t.Nodes {
			for _, life := range n.lives() {
				changes[sight.Later(life.Began.Date(life.Began.State.Created), s.From).UTC()]++
				changes[sight.Later(life.To, s.From).UTC()]--
			}
		}
	} else {
		for _, p := range t.Pools {
			for i, r := range p.History {
				changes[sight.Later(r.NotBefore, s.From).UTC()] += sight.Machines(r.State) - sight.Machines(p.Before(i))
			}
		}
	}
	count := 0
	for _, at := range slices.SortedFunc(maps.Keys(changes), time.Time.Compare) {
		count += changes[at]
		if !at.After(s.To) {
			peak = max(peak, count)
		}
	}
	return peak
}

// ReleasesOf returns the upgrade's target as major.minor, or nothing if it is unknown.
func (t *Timeline) ReleasesOf(u *Upgrade) []string { return t.release(u.ToVersion) }

// Releases returns, as major.minor, the target of each upgrade whose window
// overlaps s, or else the release that was running. It is empty if unknown.
func (t *Timeline) Releases(s Span) []string {
	var releases []string
	for _, u := range t.Upgrades {
		if u.Windows.Overlaps(s) {
			releases = append(releases, t.ReleasesOf(u)...)
		}
	}
	if len(releases) > 0 {
		return slices.Compact(releases)
	}
	return t.release(sight.HopOf(cmp.Or(t.Sight.Versions.At(s.From), &recording.ClusterVersion{}).History).Target)
}

// release takes the override, or else the version, or else what stands in for a ClusterVersion.
func (t *Timeline) release(version string) []string {
	for _, candidate := range []string{t.Overrides.Release, version, t.Cluster.Stated.Release} {
		if release := sight.MajorMinor(candidate); release != "" {
			return []string{release}
		}
	}
	return nil
}

// Hosted reports whether the control plane is known to be updated apart from the nodes,
// which leaves no machine-config and no pools.
func (c *Cluster) Hosted() bool { return c.Topology == string(configv1.ExternalTopologyMode) }

// MayBeSingleNode reports whether nothing gives the topology, and the input has just one
// node, or one in the control plane.
func (t *Timeline) MayBeSingleNode() bool {
	masters := 0
	for _, n := range t.Nodes {
		if n.ControlPlane {
			masters++
		}
	}
	if pool := t.Sight.Pools["master"]; pool != nil {
		masters = max(masters, sight.Machines(pool.Last()))
	}
	return t.Cluster.Topology == "" && (t.Cluster.Nodes == 1 || masters == 1)
}

// Summary returns what a result says of the cluster.
func (t *Timeline) Summary() result.Cluster {
	c := t.Cluster.Cluster
	c.Architectures, c.Releases = slices.Clone(c.Architectures), t.Releases(t.Span)
	if t.Scope == recording.ScopeAll {
		c.Releases = slices.Compact(append(t.Releases(sight.At(t.From)), c.Releases...))
	}
	return c
}
