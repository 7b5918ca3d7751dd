package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const singleReplica = "SingleReplica"

// outages is what available and degraded share: every run of the condition
// that touches a judged stretch is a finding.
func (s subject) outages(o *timeline.Operator, track *timeline.Track) result.Case {
	var c result.Case
	for _, run := range s.accountable(o, track) {
		if s.Scope != recording.ScopeAll && timeline.AnyContains(s.Unplaced(), run.From.Add(-s.policy.Upgrade.Settle)) {
			c.Unseen = "it had an outage at " + text.Clock(run.From) + ", when it was not known whether an upgrade was under way"
		} else if i := slices.IndexFunc(s.Judged, run.Touches); i >= 0 {
			c.Findings = append(c.Findings, s.outage(o, track, &run, s.Judged[i]))
			c.Unseen = cmp.Or(c.Unseen, doubtOf(track, &run))
		}
	}
	switch why := s.notEnforced(); {
	case why != "":
		c.Outcome, c.Detail = result.Skip, why
	case len(s.Judged) == 0:
		c.Unseen = s.nothingJudged()
	case s.Fidelity == recording.Snapshot:
		c.Unseen = "a snapshot shows one moment, not what came before it"
	default:
		c.Unseen = cmp.Or(doubtIn(track, s.Judged), c.Unseen)
	}
	return c
}

func (s subject) outage(o *timeline.Operator, track *timeline.Track, run *timeline.Run, judged timeline.Span) result.Finding {
	f := s.runFinding(track, run)
	f.Evidence = s.evidence(o, run.Span)
	if since := run.Segments[0].Since; run.Initial && !since.IsZero() && since.Before(f.From) {
		f.From = since
	}
	f.PreExisting = f.From.Before(judged.From)
	if run.Initial && s.Fidelity != recording.Snapshot {
		f.PreExisting = true // Whatever its timestamp says, its first reasons went unseen.
	}
	return f
}

// births are the operator's creations in a judged stretch.
func (s subject) births(o *timeline.Operator) []timeline.Birth {
	return slices.DeleteFunc(slices.Clone(o.Births), func(b timeline.Birth) bool { return !timeline.AnyContains(s.Judged, b.From) })
}

// accountable returns the runs less their parts in which the operator was new
// and not yet Available.
func (s subject) accountable(o *timeline.Operator, track *timeline.Track) []timeline.Run {
	births := s.births(o)
	var runs []timeline.Run
	for _, run := range track.Runs {
		switch i := slices.IndexFunc(births, func(b timeline.Birth) bool { return b.Contains(run.From) }); {
		case i < 0, births[i].Available && run.From.Equal(births[i].To):
			runs = append(runs, run)
		case births[i].Available && run.To.After(births[i].To):
			runs = append(runs, startingAt(run, births[i].To))
		}
	}
	return runs
}

func startingAt(run timeline.Run, start time.Time) timeline.Run {
	first := 0
	for first+1 < len(run.Segments) && !run.Segments[first+1].From.After(start) {
		first++
	}
	run.From, run.Segments = start, slices.Clone(run.Segments[first:])
	run.Segments[0].From = start
	return run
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
func (s subject) notEnforced() string {
	topology := Topology(&s.Cluster)
	switch enforced := s.policy.Topologies; {
	case slices.Contains(vocabulary.Topologies, topology) && !slices.Contains(enforced, topology):
		return "not enforced on the " + topology + " topology"
	case topology == "External" && s.Cluster.InfrastructureTopology == singleReplica && !slices.Contains(enforced, singleReplica):
		return "not enforced on the External topology with SingleReplica infrastructure"
	}
	return ""
}
