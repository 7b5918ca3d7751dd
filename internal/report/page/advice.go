package page

import (
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// findingAdvice is the rule's remedy, and where to look next given the kind of input.
func (b *builder) findingAdvice(c *result.Case) string {
	remedy := b.Rule(c.Rule).Remedy
	switch {
	case !b.Timeline.Sight.Shows(sight.Changes):
		return remedy + " A snapshot does not show how this ended: " +
			"run upgrade-monitor status on the cluster to see whether it still holds."
	case !b.Timeline.Sight.Shows(sight.WholeStatus):
		return remedy + " A log says little of pods and nodes: look up this time in the job's must-gather and pod logs."
	case len(b.Timeline.Nodes) == 0:
		return remedy + " This input has no nodes. With them, a finding says which were draining or down at the time."
	}
	return remedy
}

// coverageAdvice says how to get a verdict, which depends on what the input is and
// on what it lacks. It is "" if the rule's own remedy is all there is to say.
func (b *builder) coverageAdvice() string {
	t := b.Timeline
	last := t.LastUpgrade()
	switch {
	case t.To.IsZero():
		return "The input has no state of a cluster. Check that it is the right file, and that it is whole."
	case !t.Sight.Shows(sight.Changes):
		return "A snapshot shows one moment, so it cannot show that an upgrade conformed. Give it to upgrade-monitor " +
			"status to see what is in the way, and watch the next upgrade with upgrade-monitor run."
	case last == nil && t.Scope != recording.ScopeAll:
		return "The input has no upgrade. To judge it as steady state or scaling, check it again with --scope all."
	}
	var advice []string
	if last != nil && last.Finished.IsZero() {
		advice = append(advice, b.unfinishedAdvice())
	}
	if !t.Sight.Shows(sight.WholeStatus) {
		advice = append(advice, "A log has only what the job's own monitor printed.",
			"To see all of an upgrade, add upgrade-monitor run to the job.")
		return strings.Join(advice, " ")
	}
	if len(t.Upgrades) > 0 && t.Upgrades[0].Opened.Before(t.From) {
		advice = append(advice, "The input begins after the upgrade did. Next time start first: "+
			"give run the command that upgrades, after --, or wait for its --ready-file.")
	}
	if slices.ContainsFunc(b.Gaps, lostOperators) {
		advice = append(advice, "Part of the history is lost: see Gaps for when and why, "+
			"and watch from somewhere that stays connected to the cluster.")
	}
	return strings.Join(advice, " ")
}

func (b *builder) unfinishedAdvice() string {
	advice := "The input ends before the upgrade does."
	if slices.ContainsFunc(b.Obstacles, func(o result.Obstacle) bool { return o.Open }) {
		advice += " Start with what held it up, above."
	}
	switch {
	case !b.Timeline.Sight.Shows(sight.WholeStatus):
		return advice
	case b.Timeline.Sight.End != nil:
		return advice + " If it was only slow, give run a longer --timeout, or go on with --resume."
	}
	return advice + " If it was only slow, keep recording until every pool is updated."
}
