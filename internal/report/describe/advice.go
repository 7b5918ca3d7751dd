package describe

import (
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// advice says how to avoid each cause. One that is not here leaves nothing to do differently.
var advice = map[result.CauseCode]string{
	result.CauseNoUpgrade: "To judge an input with no upgrade as steady state or scaling, check it with --scope all.",
	result.CauseSnapshot: "A snapshot cannot show that an upgrade conformed. Give it to upgrade-monitor status " +
		"to see what is in the way, and watch the next upgrade with upgrade-monitor run.",
	result.CauseLateStart: "Next time start first: give run the command that upgrades, after --, " +
		"or wait for its --ready-file.",
	result.CauseEarlyEnd: "The input ends before the upgrade does. " +
		"If it was only slow, keep recording until every pool is updated.",
	result.CauseGap: "Part of the history is lost: see when and why under Gaps, " +
		"and watch from somewhere that stays connected to the cluster.",
	result.CauseNotWatched: "Record the ClusterVersion, every ClusterOperator, the pools and the nodes, " +
		"as upgrade-monitor run does.",
	result.CauseNotShown: "This kind of input holds only part of what happened. " +
		"To see all of an upgrade, add upgrade-monitor run to the job.",
	result.CauseNotReported: "An operator did not report its conditions, so ask its owners why.",
	result.CauseCloseCall:   "The cluster does not publish the moment that decides, so no recording would. Run it again.",
	result.CauseTopology:    "Pass --topology, or add the Infrastructure to the input.",
	result.CauseStillOpen:   "Keep recording until the outage has cleared.",
	result.CauseExcusable:   "Keep recording until the known finding clears, or give the facts that its exception needs.",
	result.CauseCutShort:    "Mend what stopped it, with the help of operator.log, and rehearse again.",
	result.CauseRequired:    "Give the required rule something to judge: for scale-up, add a node while the run watches.",
}

// Advice says how to get a verdict, by the codes of the causes that left the run
// without one. It is "" if there is nothing to say.
func Advice(r *result.Result) string {
	var own, others []result.CauseCode
	for i := range r.Cases {
		c := &r.Cases[i]
		for _, cause := range c.Causes {
			switch {
			case !c.Blocking || c.Outcome != result.Inconclusive || advice[cause.Code] == "":
			case c.Operator == "" && !slices.Contains(own, cause.Code):
				own = append(own, cause.Code)
			case c.Operator != "" && !slices.Contains(others, cause.Code):
				others = append(others, cause.Code)
			}
		}
	}
	if len(own) == 0 { // What the whole run lacks accounts for most of what its operators do.
		own = others
	}
	var sentences []string
	for _, code := range own {
		sentence := advice[code]
		if code == result.CauseEarlyEnd && r.Stopped {
			sentence = "The run stopped while the upgrade was still under way. " +
				"To go on, run it again with --resume and the same --artifact-dir."
		}
		if code == result.CauseEarlyEnd && len(openNames(r, isRoot)) > 0 {
			sentence = "Start with what holds the upgrade up. " + sentence
		}
		sentences = append(sentences, sentence)
	}
	return strings.Join(sentences, " ")
}
