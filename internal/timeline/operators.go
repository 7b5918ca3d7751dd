package timeline

import (
	"cmp"
	"maps"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// Operator is one ClusterOperator's part of the timeline.
type Operator struct {
	Name string
	// Stage counts from 0 in Options.Stages.
	Stage int
	// Payload is set if it is part of the release rather than an add-on.
	Payload bool
	// Births has an entry for each time that it was created during the recording.
	Births []Birth

	Available, Degraded, Progressing Track
	// Turns has one entry for each upgrade in which it existed, if it is in the payload.
	Turns []*Turn
	// Last is its final state, or nil if it is deleted.
	Last *recording.Operator

	// Namespaces lists every namespace that it ever claimed, sorted.
	Namespaces []string

	History sight.History[recording.Operator]
}

func (t *Timeline) newOperator(name string, h sight.History[recording.Operator], releases map[string]bool) *Operator {
	o := &Operator{Name: name, Stage: t.stageOf(name), Last: h.Last(), History: h}
	o.Births = t.births(o)
	for i, r := range h {
		if before := h.Before(i); r.State != nil && (before == nil || !slices.Equal(before.Namespaces, r.State.Namespaces)) {
			o.Namespaces = slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.Namespaces, r.State.Namespaces))))
		}
	}
	o.Payload = h.Ever(func(s *recording.Operator) bool { return s.Payload || releases[s.Version(sight.OwnVersion)] })
	versioned := h.Ever(func(s *recording.Operator) bool { return s.Version(sight.OwnVersion) != "" })
	// A log shows no annotations, and no version until it changes. An operator that
	// came and went is a test's.
	passing := len(o.Births) > 0 && o.Last == nil && !o.History[0].Initial
	o.Payload = o.Payload || (!t.Sight.Shows(sight.WholeStatus) && !versioned && !passing)
	o.Available = t.track(o, sight.Unavailable)
	o.Degraded = t.track(o, sight.Degraded)
	o.Progressing = t.track(o, sight.Progressing)
	return o
}

// Operator returns the operator of that name, or nil.
func (t *Timeline) Operator(name string) *Operator { return t.operators[name] }

// OperatorNames returns those of all the operators, in order.
func (t *Timeline) OperatorNames() []string { return slices.Sorted(maps.Keys(t.Sight.Operators)) }

// OwnVersion is the release that the operator last reported, or "".
func (o *Operator) OwnVersion() string {
	return cmp.Or(o.Last, &recording.Operator{}).Version(sight.OwnVersion)
}

// TurnIn returns the operator's turn in an upgrade, or nil.
func (o *Operator) TurnIn(u *Upgrade) *Turn { return u.turns[o] }

// ConditionTypes returns those that any operator had besides the three that all have,
// sorted. Whole is false if the input may have left some out.
func (t *Timeline) ConditionTypes() (types []string, whole bool) {
	seen, whole := map[string]bool{}, len(t.Operators) > 0
	for _, o := range t.Operators {
		for _, r := range o.History {
			if r.State == nil {
				continue
			}
			whole = whole && r.State.AllConditions
			for _, c := range r.State.Conditions {
				seen[c.Type] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(seen)), whole
}
