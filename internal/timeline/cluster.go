package timeline

import (
	"cmp"
	"regexp"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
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

func (f *folded) topology(overrides recording.Facts) string {
	var stated string
	if f.infrastructure != nil {
		stated = f.infrastructure.ControlPlaneTopology
	}
	return cmp.Or(overrides.Topology, stated, f.facts.Topology)
}

func (t *Timeline) cluster(f *folded, overrides recording.Facts) Cluster {
	census := t.census()
	seen := recording.Facts{Nodes: census.peak(t.Span)}
	var c Cluster
	if infra := f.infrastructure; infra != nil {
		seen.Topology, seen.Platform = infra.ControlPlaneTopology, infra.Platform
		c.InfrastructureTopology = infra.InfrastructureTopology
	}
	c.Stated = overlay(f.facts, seen)
	facts := overlay(c.Stated, overrides)
	c.Topology, c.Platform, c.Nodes = facts.Topology, facts.Platform, facts.Nodes
	c.forcedRelease, c.release = MajorMinor(overrides.Release), MajorMinor(facts.Release)

	for _, n := range t.Nodes {
		for _, r := range n.history {
			if r.state != nil && r.state.Architecture != "" && !slices.Contains(c.Architectures, r.state.Architecture) {
				c.Architectures = append(c.Architectures, r.state.Architecture)
			}
		}
	}
	slices.Sort(c.Architectures)
	if overrides.Architecture != "" || (len(c.Architectures) == 0 && facts.Architecture != "") {
		c.Architectures = []string{facts.Architecture}
	}
	for _, u := range t.Upgrades {
		u.PeakNodes = cmp.Or(overrides.Nodes, census.peak(Span{u.Opened, u.work[0].To}), f.facts.Nodes)
	}
	return c
}

var majorMinor = regexp.MustCompile(`^v?(\d+\.\d+)(?:$|[.+-])`)

// MajorMinor returns "4.21" for "4.21.0-0.nightly-...", or "" for no version.
func MajorMinor(version string) string {
	if match := majorMinor.FindStringSubmatch(version); match != nil {
		return match[1]
	}
	return ""
}

// ReleasesOf returns the upgrade's target as major.minor, or nothing if it is unknown.
func (t *Timeline) ReleasesOf(u *Upgrade) []string {
	return known(cmp.Or(t.Cluster.forcedRelease, MajorMinor(u.ToVersion), t.Cluster.release))
}

// Releases returns, as major.minor, the target of each upgrade whose window
// overlaps s, or else the release that was running. It is empty if unknown.
func (t *Timeline) Releases(s Span) []string {
	var releases []string
	for _, u := range t.Upgrades {
		if slices.ContainsFunc(u.Windows, s.Overlaps) {
			releases = append(releases, t.ReleasesOf(u)...)
		}
	}
	if len(releases) > 0 {
		return slices.Compact(releases)
	}
	var running string
	if cv := t.versions.at(s.From); cv != nil && len(cv.History) > 0 {
		running = MajorMinor(cv.History[0].Version)
	}
	return known(cmp.Or(t.Cluster.forcedRelease, running, t.Cluster.release))
}

func known(release string) []string {
	if release == "" {
		return nil
	}
	return []string{release}
}

// AssumedTopology is the control-plane topology that the rules go by: the known
// one, else an assumption from the number of nodes.
func (c *Cluster) AssumedTopology() string {
	switch {
	case c.Topology != "":
		return c.Topology
	case c.Nodes == 1:
		return string(configv1.SingleReplicaTopologyMode)
	}
	return string(configv1.HighlyAvailableTopologyMode)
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
		c.Releases = slices.Compact(append(t.Releases(Span{t.From, t.From}), c.Releases...))
	}
	return c
}
