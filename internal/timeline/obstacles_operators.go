package timeline

import (
	"cmp"
	"fmt"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func (t *Timeline) operatorStates() []badState {
	var states []badState
	for _, o := range t.Operators {
		if t.isWaitedFor(o) {
			states = append(states, t.unwell(o, available, "is unavailable")...)
			states = append(states, t.unwell(o, degraded, "is Degraded")...)
		}
		states = append(states, t.overdue(o)...)
	}
	if t.underWay() == nil {
		states = append(states, t.notUpgradeable()...)
	}
	return states
}

// isWaitedFor reports whether the cluster-version operator minds the operator's health.
// It does not mind an add-on's, nor that of one which has left the release.
func (t *Timeline) isWaitedFor(o *Operator) bool {
	u := t.LastUpgrade()
	if u == nil {
		return true
	}
	turn := o.TurnIn(u)
	return o.Payload && (turn == nil || turn.State != LeftBehind)
}

// unwell leaves out a new operator's time before it is first Available, which is its turn.
func (t *Timeline) unwell(o *Operator, spec conditionSpec, what string) []badState {
	holds := func(state *recording.Operator) bool { return spec.active(spec.get(state).Status) }
	sameInterval := func(a, b *recording.Operator) bool { return t.unbroken(spec.get(a), spec.get(b)) }
	var states []badState
	for _, s := range stretchesWhere(o.history, t.lastSeen(recording.KindOperator), holds, sameInterval) {
		s = s.since(spec.get)
		if !s.open && s.Duration() < lasting {
			continue // A flapping operator has many thousands of these.
		}
		starting := func(b Birth) bool { return b.Newness != Recreated && b.Contains(s.From) && b.Contains(s.To) }
		if len(o.Turns) > 0 && slices.ContainsFunc(o.Births, starting) {
			continue
		}
		c := spec.get(s.last)
		states = append(states, badState{
			Span: s.Span, open: s.open, rank: rankOperatorUnwell, kind: result.ObstacleOperator, name: o.Name,
			reason: cmp.Or(c.Reason, spec.name+"="+string(c.Status)), message: saying(what, c.Message),
		})
	}
	return states
}

// unbroken reports whether a bad condition stayed so between two states. It may not
// have if it last changed while history was lost.
func (t *Timeline) unbroken(before, after recording.Condition) bool {
	return before.Since.Equal(after.Since) || !t.lostHistory(Span{after.Since, after.Since})
}

// overdue returns the turns that were surely longer than their limit.
func (t *Timeline) overdue(o *Operator) []badState {
	var states []badState
	for _, turn := range o.Turns {
		if t.opts.TurnLimit == nil || turn.State == LeftBehind {
			continue
		}
		limit := t.opts.TurnLimit(o.Name)
		if turn.Shortest <= limit {
			continue
		}
		to := cmp.Or(turn.Upgrade.ToVersion, "the new release")
		what := fmt.Sprintf("took over %s to update to %s", text.Duration(limit), to)
		if turn.State == Running {
			what = fmt.Sprintf("is not done after more than %s", text.Duration(limit))
			what = saying(what, o.progressMessage())
		}
		end := earlier(turn.End, later(turn.stillRunning, turn.Earliest))
		states = append(states, badState{
			Span: Span{end.Add(-turn.Shortest), end}, open: turn.State == Running, rank: rankOperatorOverdue,
			kind: result.ObstacleOperator, name: o.Name, reason: "Overdue", message: what,
		})
	}
	return states
}

// progressMessage is what the operator last said that it was doing, or "".
func (o *Operator) progressMessage() string {
	if o.Last == nil || o.Last.Progressing.Status != recording.True {
		return ""
	}
	return o.Last.Progressing.Message
}

// notUpgradeable returns those who forbid the next minor upgrade. The ClusterVersion
// repeats what the operators say, so it is named only for a reason of its own.
func (t *Timeline) notUpgradeable() []badState {
	var states []badState
	add := func(kind result.ObstacleKind, name string, c recording.Condition) {
		if c.Status != recording.False {
			return
		}
		states = append(states, badState{
			Span: Span{earlier(cmp.Or(c.Since, t.To), t.To), t.To}, open: true, nextOnly: true,
			rank: rankOperatorNotUpgradeable, kind: kind, name: name, reason: cmp.Or(c.Reason, "Upgradeable=False"),
			message: saying("has Upgradeable=False, which stops a minor upgrade", c.Message),
		})
	}
	for _, o := range t.Operators {
		if o.Last != nil {
			add(result.ObstacleOperator, o.Name, o.Last.Condition(string(configv1.OperatorUpgradeable)))
		}
	}
	if v := t.Version; v != nil {
		repeats := func(s badState) bool {
			return s.reason == v.Upgradeable.Reason || v.Upgradeable.Reason == "ClusterOperatorsNotUpgradeable"
		}
		if !slices.ContainsFunc(states, repeats) {
			add(result.ObstacleRelease, target(v), v.Upgradeable)
		}
	}
	return states
}
