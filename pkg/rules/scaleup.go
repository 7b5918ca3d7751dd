package rules

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

var scaleUp = Rule{
	Name:     "scale-up",
	Sentence: "should not go Progressing when a node is added",
	Level:    Blocking,
	describe: func(p *Policy) string {
		return fmt.Sprintf("Progressing turns True between a new worker's creation and %s after it is Ready "+
			"(%s at most), in or out of an upgrade. The operator's own rollout and the reboot phase do not count.",
			text.Duration(p.ScaleUp.Settle), text.Duration(p.ScaleUp.Max))
	},
	Remedy: "Progressing is for rolling out new code or configuration. " +
		"A DaemonSet growing onto a new node is neither: compare generations and updated pods, " +
		"not the number of available pods.",
	needs: needsChanges,
	Check: checkScaleUp,
}

func checkScaleUp(p *Pass) {
	t := p.timeline
	for _, flip := range p.flips(t.JoinWindows().Minus(t.Reboots(p.operator))) {
		join := t.Joins[slices.IndexFunc(t.Joins, func(j timeline.Join) bool { return j.Contains(flip.From) })]
		f := intervalFinding(&p.operator.Progressing, &flip)
		f.Context = fmt.Sprintf("%s after node %s was added", text.Duration(flip.From.Sub(join.From)), join.Node)
		p.Report(f)
	}
	joining := t.Joining()
	switch {
	case joining != nil:
		p.skipIfQuiet("the input ends while node " + joining.Node + " is still joining")
	case len(t.Nodes) == 0:
		p.skipIfQuiet("the input has no nodes")
	case len(t.Joins) == 0:
		p.skipIfQuiet("no worker node was added")
	}
}
