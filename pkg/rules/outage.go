package rules

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

const singleReplica = "SingleReplica"

// reportOutages is what available and degraded share: every run of the condition
// that touches a judged stretch is a finding.
func (p *Pass) reportOutages(track *timeline.Track) {
	for _, run := range p.judgedRuns(track) {
		f := runFinding(track, &run)
		f.PreExisting, f.Evidence = p.beganUnjudged(&run), p.evidence(run.Span)
		p.Report(f)
	}
	if why := p.notEnforced(); why != "" {
		p.Skip(why)
	}
}

// Topology is the control-plane topology that the rules go by: the known one,
// else an assumption from the number of nodes.
func Topology(c *timeline.Cluster) string {
	switch {
	case c.Topology != "":
		return c.Topology
	case c.Nodes == 1:
		return singleReplica
	}
	return "HighlyAvailable"
}

// notEnforced says why outages are to be expected on this cluster, or "". A
// topology that is newer than this build is enforced.
func (p *Pass) notEnforced() string {
	cluster := &p.timeline.Cluster
	topology, enforced := Topology(cluster), p.policy.Topologies
	switch {
	case slices.Contains(vocabulary.Topologies, topology) && !slices.Contains(enforced, topology):
		return "not enforced on the " + topology + " topology"
	case topology == "External" && cluster.InfrastructureTopology == singleReplica && !slices.Contains(enforced, singleReplica):
		return "not enforced on the External topology with SingleReplica infrastructure"
	}
	return ""
}
