package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Last returns the pool's final state, or nil if it is deleted.
func (p *Pool) Last() *recording.Pool { return p.history.last() }

// Last returns the node's final state, or nil if it is deleted.
func (n *Node) Last() *recording.Node { return n.history.last() }

// AwaitsUpgrade reports whether the upgrade under way has yet to give the pool its work.
// Until it does, the pool counts its machines as updated: to the old release.
func (t *Timeline) AwaitsUpgrade(p *Pool) bool {
	u, last := t.underWay(), p.Last()
	if u == nil || !u.Completed.IsZero() || last == nil || hasWork(last) {
		return false
	}
	tooEarly := slices.ContainsFunc(t.Operators, func(o *Operator) bool {
		turn := o.TurnIn(u)
		return o.Name == MachineConfig && turn != nil && turn.State == Waiting
	})
	soFar := Span{u.Opened, t.To}
	first, _ := p.history.during(soFar)
	worked := slices.ContainsFunc(p.history[first:], func(r revision[recording.Pool]) bool {
		workedUnseen := r.initial && r.state.Updated.Status == recording.True && soFar.Contains(r.state.Updated.Since)
		return hasWork(r.state) || workedUnseen
	})
	return tooEarly || !worked
}

// NodeStep is the part of its update that a node is in.
type NodeStep string

// The steps of a node's update. The zero value is none.
const (
	StepDraining NodeStep = "draining"
	// StepRebooting is the time in which it is not Ready.
	StepRebooting NodeStep = "rebooting"
	// StepUpdating is the rest.
	StepUpdating NodeStep = "updating"
)

func stepOf(n *recording.Node) NodeStep {
	switch {
	case n == nil || !isUpdating(n):
		return ""
	case n.Draining:
		return StepDraining
	case n.Ready.Status != recording.True:
		return StepRebooting
	}
	return StepUpdating
}

// LastStep returns the step that the node is in at the end, and since when. The
// time is zero if the step began before the input does, and no timestamp dates it.
func (n *Node) LastStep() (NodeStep, time.Time) {
	step := stepOf(n.Last())
	if step == "" {
		return "", time.Time{}
	}
	i := len(n.history) - 1
	for i > 0 && stepOf(n.history[i-1].state) == step {
		i--
	}
	began := &n.history[i]
	var stamp time.Time
	if step == StepDraining {
		stamp = began.state.CordonedSince
	}
	if step == StepRebooting {
		stamp = began.state.Ready.Since
	}
	if began.initial && stamp.IsZero() {
		return step, time.Time{}
	}
	return step, began.date(stamp)
}

// PastUpgrade returns the newest upgrade in the ClusterVersion's history if that is
// Completed, or nil. It has no windows, and only its versions and times are set.
func (t *Timeline) PastUpgrade() *Upgrade {
	hops := t.hops()
	if len(hops) == 0 {
		return nil
	}
	h := hops[len(hops)-1]
	if len(h.replaced) == 0 || h.completed.IsZero() {
		return nil
	}
	return &Upgrade{
		FromVersion: h.replaced[len(h.replaced)-1].Version, ToVersion: h.entry.Version,
		Late: h.late, Opened: h.opened, Completed: h.completed, hop: h, end: t.To,
	}
}
