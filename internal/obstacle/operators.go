package obstacle

import (
	"cmp"
	"fmt"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func (t *finder) operatorStates() []badState {
	var states []badState
	for _, o := range t.Operators {
		if t.isWaitedFor(o) {
			states = append(states, t.unwell(o, sight.Unavailable, "is unavailable")...)
			states = append(states, t.unwell(o, sight.Degraded, "is Degraded")...)
		}
		states = append(states, t.overdue(o)...)
	}
	if t.UnderWay() == nil {
		states = append(states, t.notUpgradeable()...)
	}
	return states
}

// isWaitedFor reports whether the cluster-version operator minds the operator's health.
// It does not mind an add-on's, nor that of one which has left the release.
func (t *finder) isWaitedFor(o *timeline.Operator) bool {
	u := t.LastUpgrade()
	if u == nil {
		return true
	}
	turn := o.TurnIn(u)
	return o.Payload && (turn == nil || turn.State != timeline.LeftBehind)
}

// unwell leaves out a new operator's time before it is first Available, which is its turn.
func (t *finder) unwell(o *timeline.Operator, spec sight.Condition, what string) []badState {
	holds := func(state *recording.Operator) bool { return spec.Has(spec.Of(state).Status) }
	sameInterval := func(a, b *recording.Operator) bool { return t.unbroken(spec.Of(a), spec.Of(b)) }
	var states []badState
	for _, s := range o.History.Stretches(t.lastSeen(recording.KindOperator), holds, sameInterval) {
		s = s.Since(spec.Of)
		if !s.Open && s.Duration() < lasting {
			continue // A flapping operator has many thousands of these.
		}
		starting := func(b timeline.Birth) bool {
			return b.Newness != timeline.Recreated && b.Contains(s.From) && b.Contains(s.To)
		}
		if (len(o.Turns) > 0 || s.Duration() < lasting) && slices.ContainsFunc(o.Births, starting) {
			continue
		}
		c := spec.Of(s.Last)
		states = append(states, badState{
			Span: s.Span, open: s.Open, rank: rankOperatorUnwell, kind: result.ObstacleOperator, name: o.Name,
			reason: cmp.Or(c.Reason, spec.Type+"="+string(c.Status)), message: saying(what, c.Message),
		})
	}
	return states
}

// unbroken reports whether a bad condition stayed so between two states. It may not
// have if it last changed while history was lost.
func (t *finder) unbroken(before, after recording.Condition) bool {
	unseen := t.Sight.Unseen(recording.KindOperator).Possible
	return before.Since.Equal(after.Since) || !unseen.Overlaps(sight.At(after.Since))
}

// overdue returns the turns that were surely longer than their limit.
func (t *finder) overdue(o *timeline.Operator) []badState {
	var states []badState
	for _, turn := range o.Turns {
		if turn.State == timeline.LeftBehind {
			continue
		}
		limit := t.turnLimit(o.Name)
		if turn.Shortest <= limit {
			continue
		}
		to := cmp.Or(turn.Upgrade.ToVersion, "the new release")
		what := fmt.Sprintf("took over %s to update to %s", text.Duration(limit), to)
		if turn.State == timeline.Running {
			what = fmt.Sprintf("is not done after more than %s", text.Duration(limit))
			what = saying(what, progressMessage(o))
		}
		end := sight.Earlier(turn.End, sight.Later(turn.StillRunning, turn.Earliest))
		states = append(states, badState{
			Span: sight.Span{From: end.Add(-turn.Shortest), To: end}, open: turn.State == timeline.Running,
			rank: rankOperatorOverdue, kind: result.ObstacleOperator, name: o.Name, reason: "Overdue", message: what,
		})
	}
	return states
}

// progressMessage is what the operator last said that it was doing, or "".
func progressMessage(o *timeline.Operator) string {
	if o.Last == nil || o.Last.Progressing.Status != recording.True {
		return ""
	}
	return o.Last.Progressing.Message
}

// notUpgradeable returns those who forbid the next minor upgrade. The ClusterVersion
// repeats what the operators say, so it is named only for a reason of its own.
func (t *finder) notUpgradeable() []badState {
	var states []badState
	add := func(kind result.ObstacleKind, name string, c recording.Condition) {
		if c.Status != recording.False {
			return
		}
		states = append(states, badState{
			Span: sight.Span{From: sight.Earlier(cmp.Or(c.Since, t.To), t.To), To: t.To}, open: true, nextOnly: true,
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
