package page

import (
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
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

// coverageAdvice says how to get a verdict. It is "" if the rule's own remedy is all there is to say.
func (b *builder) coverageAdvice() string {
	if b.Timeline.To.IsZero() {
		return "The input has no state of a cluster. Check that it is the right file, and that it is whole."
	}
	const toJob = "To see all of an upgrade, add upgrade-monitor run to the job."
	advice := describe.Advice(b.Result)
	if !b.Timeline.Sight.Shows(sight.WholeStatus) && !strings.Contains(advice, toJob) {
		return strings.TrimSpace(advice + " " + toJob)
	}
	return advice
}
