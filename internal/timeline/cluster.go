package timeline

import (
	"cmp"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Cluster is what is known of the cluster. An empty field is unknown.
type Cluster struct {
	Topology               string
	InfrastructureTopology string
	Platform               string
	Architectures          []string
	// Nodes is the peak number of nodes.
	Nodes int
	// Stated holds what the input itself said, before Options.Overrides.
	Stated recording.Facts

	// forcedRelease is the override, and release what stands in for a ClusterVersion.
	forcedRelease, release string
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

func (t *Timeline) cluster(nodes census) Cluster {
	var c Cluster
	for _, facts := range t.Sight.Facts {
		c.Stated = overlay(c.Stated, facts)
	}
	seen := recording.Facts{Nodes: nodes.peak(t.Span)}
	if infra := t.Sight.Infrastructure; infra != nil {
		seen.Topology, seen.Platform = infra.ControlPlaneTopology, infra.Platform
		c.InfrastructureTopology = infra.InfrastructureTopology
	}
	c.Stated = overlay(c.Stated, seen)
	facts := overlay(c.Stated, t.Overrides)
	c.Topology, c.Platform, c.Nodes = facts.Topology, facts.Platform, facts.Nodes
	c.forcedRelease, c.release = sight.MajorMinor(t.Overrides.Release), sight.MajorMinor(facts.Release)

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

// ReleasesOf returns the upgrade's target as major.minor, or nothing if it is unknown.
func (t *Timeline) ReleasesOf(u *Upgrade) []string {
	return known(cmp.Or(t.Cluster.forcedRelease, sight.MajorMinor(u.ToVersion), t.Cluster.release))
}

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
	var running string
	if cv := t.Sight.Versions.At(s.From); cv != nil && len(cv.History) > 0 {
		running = sight.MajorMinor(cv.History[0].Version)
	}
	return known(cmp.Or(t.Cluster.forcedRelease, running, t.Cluster.release))
}

func known(release string) []string {
	if release == "" {
		return nil
	}
	return []string{release}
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
	c := result.Cluster{
		Topology:      t.Cluster.Topology,
		Platform:      t.Cluster.Platform,
		Architectures: slices.Clone(t.Cluster.Architectures),
		Releases:      t.Releases(t.Span),
		Nodes:         t.Cluster.Nodes,
	}
	if t.Scope == recording.ScopeAll {
		c.Releases = slices.Compact(append(t.Releases(Span{From: t.From, To: t.From}), c.Releases...))
	}
	return c
}
