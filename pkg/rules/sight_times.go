package rules

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// These are sight.go's questions about the times of a whole upgrade.

// completedLate returns the time that the control plane is known to have taken, and
// reports whether that is over the limit.
func (p *Pass) completedLate(u *timeline.Upgrade, limit time.Duration) (took timeline.Span, over bool) {
	took = p.timeline.ControlPlaneWork(u)
	switch {
	case took.Duration() > limit:
		return took, true
	case u.Undated:
		p.doubt(timeline.Doubt{Why: "the upgrade may have begun at any time before the input does"})
	case u.Completed.IsZero() && !u.Superseded:
		p.doubt(timeline.Doubt{Why: "not Completed when it was last seen, after " + text.Duration(took.Duration())})
	}
	return took, false
}

// machineWork returns the updates of nodes in judged time, and the pools' work after Completed.
func (p *Pass) machineWork() ([]result.NodeUpdate, []timeline.PoolWork) {
	t := p.timeline
	nodes := slices.DeleteFunc(t.NodeTimes(), func(n result.NodeUpdate) bool {
		return !slices.ContainsFunc(t.Judged, timeline.Span{From: n.From, To: n.To}.Overlaps)
	})
	pools := t.PoolsAfterCompleted()
	if len(nodes)+len(pools) == 0 {
		return nil, nil
	}
	if len(nodes) > 0 {
		p.lookAtKind(recording.KindNode)
	}
	if len(t.Pools) > 0 {
		p.lookAtKind(recording.KindPool)
	}
	if u := t.LastUpgrade(); u != nil && u.Finished.IsZero() {
		p.doubt(timeline.Doubt{Why: "the input ends before every node was updated"})
	}
	return nodes, pools
}

// workedOver reports whether work is known to have taken longer than limit.
func (p *Pass) workedOver(took time.Duration, open bool, limit time.Duration) bool {
	if took <= limit && open {
		p.doubt(timeline.Doubt{Why: "the input ends before every node was updated"})
	}
	return took > limit
}
