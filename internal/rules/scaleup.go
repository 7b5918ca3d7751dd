package rules

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var scaleUp = Rule{
	Name:     "scale-up",
	Sentence: "should not go Progressing when a node is added",
	Default:  Blocking,
	Describe: func(p *Policy) string {
		return fmt.Sprintf("Progressing turns True between a new worker's creation and %s after it is Ready (%s at most), "+
			"in or out of an upgrade. The operator's own rollout and the reboot phase do not count.",
			text.Duration(p.ScaleUp.Settle), text.Duration(p.ScaleUp.Max))
	},
	Remedy: "Progressing is for rolling out new code or configuration. A DaemonSet growing onto a new node is neither: " +
		"compare generations and updated pods, not the number of available pods.",
	HasReasons: true,
	check:      checkScaleUp,
}

func checkScaleUp(s subject, o *timeline.Operator) result.Case {
	if s.Fidelity == recording.Snapshot {
		return skip(snapshotShowsNoChange)
	}
	var joins []timeline.Span
	for _, join := range s.Joins {
		joins = append(joins, join.Span)
	}
	maybeJoins := slices.Clone(joins)
	for _, gap := range s.BlindGaps(recording.KindNode) {
		maybeJoins = append(maybeJoins, gap.Span)
	}
	maybeReboots, reboots := s.Reboots()
	c := s.flips(o, timeline.Without(maybeJoins, reboots), timeline.Without(joins, maybeReboots), func(run *timeline.Run) string {
		join := s.Joins[slices.IndexFunc(s.Joins, func(j timeline.Join) bool { return j.Contains(run.From) })]
		return fmt.Sprintf("%s after node %s was added", text.Duration(run.From.Sub(join.From)), join.Node)
	})
	switch {
	case len(s.Joins) > 0 || c.Unseen != "":
		return c
	case len(s.Nodes) == 0:
		return skip("the input has no nodes")
	}
	return skip("no worker node was added")
}
