package obstacle

import (
	"cmp"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// findAheadOfNext adds what will stop the next upgrade, and does no harm until then.
// It is not for the time of an upgrade, when a budget's drain may be past, or may never come.
func (t *finder) findAheadOfNext() {
	first := len(t.states)
	t.findNotUpgradeable()
	t.findTightBudgets()
	for _, p := range t.Pools {
		switch last := p.Last(); {
		case last == nil:
		case last.Paused && isRequired(last) && !sight.HasWork(last):
			t.add(result.ObstaclePool, p.Name, rankPoolStopped, t.since(t.To), pausedReason,
				"is paused, so machine-config cannot finish an upgrade")
		case t.rollsOut(p):
			t.add(result.ObstaclePool, p.Name, rankPoolSlow, t.since(timeline.Updating(last).Since), "Updating",
				"is in the middle of a rollout"+counts(last))
		}
	}
	if v := t.Version; v != nil && v.Progressing.Status == recording.True && !t.Installed.IsZero() {
		t.add(result.ObstacleRelease, target(v), rankReleaseFailing, t.since(v.Progressing.Since),
			"Progressing", saying("is Progressing", v.Progressing.Message))
	}
	for _, s := range t.states[first:] {
		s.nextOnly = true
	}
}

// rollsOut reports whether a pool has more work than its new workers account for. Its
// status lags, so a node that is being updated is enough. Out of sight, the work may be
// over, or be that of an upgrade.
func (t *finder) rollsOut(p *timeline.Pool) bool {
	lost := t.Sight.BlindAt(recording.KindClusterVersion, t.To) || t.Sight.BlindAt(recording.KindPool, t.To)
	if t.Version == nil || lost {
		return false
	}
	left := sight.Machines(p.Last()) - p.Last().UpdatedMachines
	if len(t.Nodes) == 0 {
		left -= sight.Machines(p.Last()) - sight.Machines(p.At(t.To.Add(-t.JoinMax)))
	}
	for _, n := range t.Nodes {
		switch state := n.Last(); {
		case state == nil || state.Pool() != "" && state.Pool() != p.Name:
		case !state.ControlPlane && t.To.Sub(state.Created).Abs() < t.JoinMax:
			left--
		case state.Pool() == p.Name && sight.IsUpdating(state):
			return true
		}
	}
	return sight.HoldsUp(p.Last()) && (left > 0 || isRequired(p.Last()))
}

// findNotUpgradeable adds those who forbid the next upgrade, if that may be a minor one. The
// ClusterVersion repeats what the operators say, so it is named only for a reason of its own.
func (t *finder) findNotUpgradeable() {
	add := func(kind result.ObstacleKind, name string, c recording.Condition, stops string) {
		if c.Status == recording.False {
			t.add(kind, name, rankOperatorNotUpgradeable, t.since(c.Since),
				cmp.Or(c.Reason, "Upgradeable=False"), saying("has Upgradeable=False, which stops "+stops, c.Message))
		}
	}
	const minor = "a minor upgrade"
	v := cmp.Or(t.Version, &clusterVersion{})
	patch := t.target != "" && sight.MajorMinor(t.target) == sight.MajorMinor(target(v))
	for _, o := range t.Operators {
		if o.Last != nil && !patch {
			add(result.ObstacleOperator, o.Name, o.Last.Condition(string(configv1.OperatorUpgradeable)), minor)
		}
	}
	repeats := func(s *badState) bool {
		summaries := []string{s.reason, "ClusterOperatorsNotUpgradeable", "RiskNameNotCompatibleWithReasonProperty"}
		return s.rank == rankOperatorNotUpgradeable && slices.Contains(summaries, v.Upgradeable.Reason)
	}
	current, err := version.ParseGeneric(target(v))
	overridden := v.Overridden || v.Upgradeable.Reason == "ClusterVersionOverridesSet"
	switch {
	case overridden && err == nil && current.LessThan(version.MajorMinor(4, 22)):
		add(result.ObstacleRelease, target(v), v.Upgradeable, "any update while overrides are set")
	case !patch && !slices.ContainsFunc(t.states, repeats):
		add(result.ObstacleRelease, target(v), v.Upgradeable, minor)
	}
}

// findAgainstTarget adds what is in the way of the one version that was asked about.
func (t *finder) findAgainstTarget() {
	if t.Version == nil || t.target == "" || t.target == target(t.Version) {
		return
	}
	refuse := func(reason, message string) {
		t.add(result.ObstacleRelease, t.target, rankRefusedRelease, t.since(t.To), reason, message)
	}
	at := target(t.Version)
	from, fromErr := version.ParseSemantic(at)
	to, toErr := version.ParseSemantic(t.target)
	switch u := t.UnderWay(); {
	case u != nil && u.Completed.IsZero():
		refuse("Progressing", "cannot be asked for until the update to "+at+" is Completed")
	case u != nil:
		refuse("Progressing", "should wait until every pool is updated to "+at)
	case fromErr != nil || toErr != nil:
	case to.LessThan(from):
		refuse("Rollback", "is older than "+at)
	case to.Major() > from.Major()+1, to.Major() > from.Major() && to.Minor() > 1,
		to.Major() == from.Major() && to.Minor() > from.Minor()+1:
		refuse("SkipsMinor", "is more than one minor release after "+at)
	}
	for _, risk := range t.Version.Risks {
		if risk.Version == t.target {
			t.add(result.ObstacleRisk, risk.Name, rankReleaseFailing, t.since(t.To), "NotRecommended",
				saying("keeps "+t.target+" from being recommended", risk.Message))
		}
	}
}

// findTightBudgets adds those that will stop a drain when it comes. A single node is not drained.
func (t *finder) findTightBudgets() {
	draining := slices.ContainsFunc(t.Nodes, func(n *timeline.Node) bool { return n.Last() != nil && n.Last().Draining })
	for _, b := range t.Sight.Budgets {
		// A healthy budget is at its limit after each eviction, but so is one anew after each crash.
		recent := b.Since.IsZero() && draining || t.To.Sub(b.Since).Abs() < budgetRecovery
		switch {
		case b.MayOverlap != "" || t.Cluster.Topology == string(configv1.SingleReplicaTopologyMode):
		case b.NeverAllows() || b.Overlaps != "":
			t.addBudget(&b, t.since(t.To), "can never allow an eviction")
		case !recent || strings.HasSuffix(b.Down.Reason, "BackOff"):
			t.addBudget(&b, t.since(b.Since), "allows no eviction")
		}
	}
}
