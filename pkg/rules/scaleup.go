package rules

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

var scaleUp = Rule{
	Name:       "scale-up",
	Sentence:   "should not go Progressing when a node is added",
	Level:      Blocking,
	hasReasons: true,
	describe: func(p *Policy) string {
		return fmt.Sprintf("Progressing turns True between a new worker's creation and %s after it is Ready "+
			"(%s at most), in or out of an upgrade. The operator's own rollout and the reboot phase do not count, "+
			"nor does a new revision of the control plane's static pods.",
			text.Duration(p.ScaleUp.Settle), text.Duration(p.ScaleUp.Max))
	},
	Remedy: "Progressing is for rolling out new code or configuration. " +
		"A DaemonSet growing onto a new node is neither: compare generations and updated pods, " +
		"not the number of available pods.",
	needsChanges: true,
	Check:        checkScaleUp,
}

// newRevision is the reason with which an operator of static pods rolls new configuration
// out. Those run only on the control plane, so a worker has no part in it.
const newRevision = "NodeInstaller"

func checkScaleUp(p *Pass) {
	t := p.timeline
	noJoin := "no worker node was added"
	if len(t.Nodes) == 0 {
		noJoin = "the input has no nodes"
	}
	if len(t.Joining.Possible) == 0 {
		p.Skip(noJoin)
		return
	}
	flips := p.operator.Progressing
	flips.Intervals = slices.DeleteFunc(slices.Clone(flips.Intervals), func(i timeline.Interval) bool {
		return i.Segments[0].Reason == newRevision
	})
	for _, flip := range p.onsetsOf(&flips, p.Joining().Minus(p.Rebooting()).Minus(p.OwnRollout()).set) {
		join := t.Joins[slices.IndexFunc(t.Joins, func(j timeline.Join) bool { return j.Contains(flip.From) })]
		f := flip.Finding()
		f.Context = fmt.Sprintf("%s after node %s was added", text.Duration(flip.From.Sub(join.From)), join.Node)
		p.Report(f)
	}
	if i := slices.IndexFunc(t.Joins, func(j timeline.Join) bool { return j.To.After(t.To) }); i >= 0 {
		p.skipIfQuiet("the input ends while node " + t.Joins[i].Node + " is still joining")
	} else if len(t.Joins) == 0 {
		p.skipIfQuiet(noJoin)
	}
}
