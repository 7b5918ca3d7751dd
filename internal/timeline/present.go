package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// AwaitsUpgrade reports whether the upgrade under way has yet to give the pool its work.
// Until it does, the pool counts its machines as updated: to the old release.
func (t *Timeline) AwaitsUpgrade(p *Pool) bool {
	u, last := t.UnderWay(), p.Last()
	if u == nil || !u.Completed.IsZero() || last == nil || sight.HasWork(last) {
		return false
	}
	soFar := Span{From: u.Opened, To: t.To}
	worked := slices.ContainsFunc(p.During(soFar), func(r sight.Revision[recording.Pool]) bool {
		unseen := r.State != nil && (r.Initial || r.Inferred) && r.State.Updated.Status == recording.True
		return sight.HasWork(r.State) || unseen && soFar.Contains(r.State.Updated.Since)
	})
	return !worked || t.Queued(sight.MachineConfig, u)
}

// Queued reports whether an operator's turn has yet to come.
func (t *Timeline) Queued(operator string, u *Upgrade) bool {
	turn := u.turns[t.Operator(operator)]
	return turn != nil && turn.State == result.TurnWaiting
}

// AwaitedOperators returns those whose turn had come and that were not done. A log can
// hide the end of a turn, so there it takes a sign of work as well.
func (t *Timeline) AwaitedOperators(u *Upgrade) []*Operator {
	var operators []*Operator
	for _, o := range t.Operators {
		turn := o.TurnIn(u)
		if turn == nil || o.Last == nil || !u.Completed.IsZero() {
			continue
		}
		named := t.Version != nil && names(t.Version, o)
		atWork := named || !turn.Latest.IsZero() || o.Last.Progressing.Status == recording.True
		running := turn.State == result.TurnRunning && (atWork || t.Sight.Shows(sight.WholeStatus) && !turn.Blurred)
		if running || named && (turn.State == result.TurnInvisible || turn.State == result.TurnUnshown) {
			operators = append(operators, o)
		}
	}
	return operators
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
	case n.Draining:
		return StepDraining
	case n.Ready.Status != recording.True && n.Ready.Status != "":
		return StepRebooting
	}
	return StepUpdating
}

// LastStep returns the step that the node is in at the end, and since when. The
// time is zero if the step began before the input does, and no timestamp dates it.
func (n *Node) LastStep() (NodeStep, time.Time) {
	steps := n.Stretches(sight.Never, sight.IsUpdating, func(a, b *recording.Node) bool { return stepOf(a) == stepOf(b) })
	if len(steps) == 0 || !steps[len(steps)-1].Open {
		return "", time.Time{}
	}
	began := steps[len(steps)-1].Began
	step := stepOf(began.State)
	stamp := map[NodeStep]time.Time{StepDraining: began.State.CordonedSince, StepRebooting: began.State.Ready.Since}[step]
	if began.Initial && stamp.IsZero() {
		return step, time.Time{}
	}
	return step, began.Date(stamp)
}

// PastUpgrade returns the newest upgrade in the ClusterVersion's history if that is
// Completed, or nil. It has no windows, and only its versions and times are set.
func (t *Timeline) PastUpgrade() *Upgrade {
	hops := t.hops()
	if n := len(hops); n > 0 && len(hops[n-1].Replaced) > 0 && !hops[n-1].Completed.IsZero() {
		return hops[n-1]
	}
	return nil
}
