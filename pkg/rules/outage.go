package rules

import (
	"cmp"
	"fmt"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	singleReplica = string(configv1.SingleReplicaTopologyMode)
	external      = string(configv1.ExternalTopologyMode)
)

// reportOutages is what available and degraded share: every interval of the condition
// that touches a judged stretch is a finding, unless the topology makes it unavoidable.
func (p *Pass) reportOutages(track *timeline.Track) {
	cluster, enforced := &p.timeline.Cluster, p.policy.Topologies
	singleExempt := !slices.Contains(enforced, singleReplica)
	topology := cmp.Or(cluster.Topology, string(configv1.HighlyAvailableTopologyMode))
	outages := p.intervalsOf(track)
	switch {
	case singleExempt && topology == singleReplica:
		p.exemptIfCleared(outages, track, "the SingleReplica topology")
	case slices.Contains(vocabulary.Topologies, topology) && !slices.Contains(enforced, topology):
		p.reportAll(outages)
		p.Skip("not enforced on the " + topology + " topology")
	case singleExempt && topology == external && cluster.InfrastructureTopology == singleReplica:
		p.exemptIfCleared(outages, track, "the External topology with SingleReplica infrastructure")
	case singleExempt && p.timeline.MayBeSingleNode() && len(outages) > 0:
		p.doubt(sight.Because(result.CauseTopology, fmt.Sprintf("it had %s=%s at %s, which only a single node excuses, "+
			"and the input has one node but no topology (--topology gives it)",
			track.Type, outages[0].interval.Segments[0].Status, text.Clock(outages[0].From))))
		p.reportAll(p.lasting(outages))
	default: // A topology that is newer than this build is enforced too.
		p.reportAll(outages)
	}
}

func (p *Pass) reportAll(outages []Interval) {
	p.result.Findings = slices.Grow(p.result.Findings, len(outages))
	for _, outage := range outages {
		p.Report(outage.Finding())
	}
}

// exemptIfCleared is for a single node, whose operands must go down when it reboots.
// What went unseen meanwhile does not matter, but only how each window was left.
func (p *Pass) exemptIfCleared(outages []Interval, track *timeline.Track, topology string) {
	p.result.Causes, p.result.Suspect = nil, false
	p.reportAll(p.lasting(outages))
	p.needsWholeUpgrades()
	starting := p.timeline.StartingUp(p.operator)
	p.doubtWithin(p.timeline.ClearingDeadlines().Minus(starting), track.Unseen.Why)
	window := p.timeline.Judged.Minus(starting)
	for i := range track.Intervals {
		interval := &track.Intervals[i]
		if interval.When().Meets(window) == sight.Maybe && p.timeline.Outlasts(interval) != sight.No {
			p.doubt(unplacedIn(window, interval.Span, track, interval))
		}
	}
	p.exempt = outages
	p.skipIfQuiet("not enforced on " + topology + ", unless an outage does not clear")
}

// lasting returns the outages that were still open some minutes after their window.
func (p *Pass) lasting(outages []Interval) []Interval {
	return slices.DeleteFunc(slices.Clone(outages), func(outage Interval) bool {
		return !p.surely(p.timeline.Outlasts(&outage.interval), func() sight.Cause {
			return sight.Because(result.CauseStillOpen, fmt.Sprintf(
				"it has had %s=%s since %s, which is exempt only if it is seen to clear within %s of the window",
				outage.condition, outage.interval.Segments[0].Status, text.Clock(outage.From),
				text.Duration(timeline.ClearingTime)))
		})
	})
}
