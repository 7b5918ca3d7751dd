package rules

import (
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
)

const (
	singleReplica = string(configv1.SingleReplicaTopologyMode)
	external      = string(configv1.ExternalTopologyMode)
)

// reportOutages is what available and degraded share: every interval of the condition
// that touches a judged stretch is a finding.
func (p *Pass) reportOutages(condition string, statuses ...string) {
	intervals := p.Intervals(condition, statuses...)
	p.result.Findings = slices.Grow(p.result.Findings, len(intervals))
	for _, interval := range intervals {
		p.Report(interval.Finding())
	}
	if why := p.notEnforced(); why != "" {
		p.Skip(why)
	}
}

// notEnforced says why outages are to be expected on this cluster, or "". A
// topology that is newer than this build is enforced.
func (p *Pass) notEnforced() string {
	cluster := &p.timeline.Cluster
	topology, enforced := cluster.AssumedTopology(), p.policy.Topologies
	switch {
	case slices.Contains(vocabulary.Topologies, topology) && !slices.Contains(enforced, topology):
		return "not enforced on the " + topology + " topology"
	case topology == external && cluster.InfrastructureTopology == singleReplica &&
		!slices.Contains(enforced, singleReplica):
		return "not enforced on the External topology with SingleReplica infrastructure"
	}
	return ""
}
