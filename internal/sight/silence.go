package sight

import (
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// A saved stream does not say when its watch died: a quiet kind and a dead watch
// look alike. The silence after a kind's last event is taken at its word unless
//
//   - another kind proves that it did change, or
//   - its file ends there, before the others, while it was in the middle of something or
//     before a break that ended their watches.

// silence says how to tell whether one kind's silence can be trusted.
type silence struct {
	kind recording.Kind
	// contradiction says what proves that the kind changed after its last event, or "".
	contradiction func(lastEvent time.Time) string
	// busy reports whether the kind had more to say when its file ended.
	busy func(fileEnds time.Time) bool
}

// untrustedSilences returns a gap for each kind whose watch may have died unnoticed.
func (m *Map) untrustedSilences() []gap {
	var gaps []gap
	_, open := m.underWay()
	for _, s := range []silence{
		{recording.KindOperator, m.operatorsMoved, m.operatorsBusy},
		{recording.KindClusterVersion, m.versionMoved, func(time.Time) bool { return open }},
		{recording.KindPool, m.poolsMoved, m.poolsBusy},
		{recording.KindNode, m.nodesMoved, m.nodesBusy},
	} {
		source := m.sources[s.kind]
		lost, _ := m.Lost(s.kind)
		if source.LastEvent.IsZero() || !lost.IsZero() && lost.Sub(source.LastEvent) <= ListDelay {
			continue
		}
		distrust := func(from time.Time, cause string) {
			gaps = append(gaps, gap{Span{from, m.To}, s.kind, cause, recording.Open, nil})
		}
		early := lost.IsZero() && m.endsEarly(s.kind)
		if proof := s.contradiction(source.LastEvent); proof != "" {
			distrust(source.LastEvent, "their watch fell silent, though "+proof)
		} else if early && m.othersRestarted(s.kind) {
			distrust(source.FileEnds, "their watch was not started again when the others were")
		} else if early && s.busy(source.FileEnds) {
			distrust(source.FileEnds, "their file ends there, in the middle of a change")
		}
	}
	return gaps
}

// endsEarly reports whether another file goes on after the one that holds the kind.
func (m *Map) endsEarly(kind recording.Kind) bool {
	ends := m.sources[kind].FileEnds
	return !ends.IsZero() && m.To.Sub(ends) > ListDelay
}

// othersRestarted reports whether several other kinds were listed again after this one's file ended, and it was not.
func (m *Map) othersRestarted(kind recording.Kind) bool {
	var own time.Time
	if i := m.lastGap(kind); i >= 0 {
		own = m.gaps[i].To
	}
	others := map[recording.Kind]bool{}
	for _, g := range m.gaps {
		if g.closure != recording.Open && g.From.After(own) && g.To.After(m.sources[kind].FileEnds) {
			others[g.kind] = true
		}
	}
	return len(others) > 1
}

// notYetUpdated names the operators whose final state is short of a hop's target. One
// that a later stage has overtaken is not among them: it may have left the release.
func (m *Map) notYetUpdated(hop Hop) []string {
	var short []string
	reached := -1
	for name, h := range m.Operators {
		first, last := h[0].State, h.Last()
		if first == nil || last == nil {
			continue
		}
		version, image := last.Version(OwnVersion), last.Version(ImageVersion)
		switch {
		case hop.SameVersion():
			if image != "" && image == first.Version(ImageVersion) {
				short = append(short, name)
			}
		case hop.Reached(last):
			if h.Ever(hop.Lags) {
				reached = max(reached, m.stage(name))
			}
		case hop.Replaces(version), version == hop.Target, version == "" && last.Payload:
			short = append(short, name)
		}
	}
	return slices.DeleteFunc(short, func(name string) bool { return m.stage(name) < reached })
}

// operatorsMoved goes by the cluster-version operator going on, though some never reached its target.
func (m *Map) operatorsMoved(lastEvent time.Time) string {
	upgraded := func(v *recording.ClusterVersion) bool { return len(HopOf(v.History).Replaced) > 0 }
	sameEntry := func(a, b *recording.ClusterVersion) bool { return a.History[0] == b.History[0] }
	for _, s := range m.Versions.Stretches(m.To, upgraded, sameEntry) {
		entry, short := s.Last.History[0], m.notYetUpdated(HopOf(s.Last.History))
		if entry.Completed && s.Began.Date(entry.Ended).After(lastEvent) && len(short) > 0 {
			return "the upgrade completed, so they did finish"
		}
		named := map[string]bool{}
		for i, r := range s.Revisions[1:] { // The first message may be left over from the hop before.
			said := r.State.Progressing.Message
			if said == s.Revisions[i].State.Progressing.Message {
				continue
			}
			awaited := cvomessage.Awaited(said)
			for _, name := range awaited {
				passed := func(other string) bool {
					ahead := m.stage(name) - m.stage(other)
					return !slices.Contains(awaited, other) && (ahead > 0 || ahead == 0 && named[other])
				}
				if r.NotBefore.After(lastEvent) && slices.ContainsFunc(short, passed) {
					return "the cluster-version operator stopped waiting for one that had not finished"
				}
				named[name] = true
			}
		}
	}
	return ""
}

// underWay returns the hop that is not Completed at the end, if there is one.
func (m *Map) underWay() (Hop, bool) {
	v := m.Versions.Last()
	if v == nil || len(v.History) == 0 || v.History[0].Completed {
		return Hop{}, false
	}
	hop := HopOf(v.History)
	return hop, len(hop.Replaced) > 0
}

// endsUnsettled reports whether an operator's last word is of something that began in the
// input and should pass: an outage, a rollout, or its own start.
func (m *Map) endsUnsettled() bool {
	for _, h := range m.Operators {
		for _, c := range []Condition{Unavailable, Degraded, Progressing} {
			last := c.Of(h.Last())
			unsettled := h.Last() != nil && (c.Has(last.Status) || last.Status == "" && h.Last().Payload)
			if unsettled && (!h[0].Initial || MayHaveFlipped(c.Of(h[0].State), last)) {
				return true
			}
		}
	}
	return false
}

// longestJoin is how long a pool may take to count a new machine as updated.
const longestJoin = 30 * time.Minute

func (m *Map) operatorsBusy(fileEnds time.Time) bool {
	// Operators are never silent while nodes are updated: pods move, and machine-config counts.
	// A pool also counts a node as updated when it has joined.
	at := fileEnds.Add(RaceWindow)
	joining := Union(m.PoolGrowth()...).Extended(longestJoin)
	counted := anyAfter(slices.DeleteFunc(m.poolProgress(), joining.Overlaps), at)
	if counted || anyAfter(steps(m.Nodes, TookConfig), at) {
		return true
	}
	hop, open := m.underWay()
	if !open {
		return m.endsUnsettled() || anyAfter(m.Versions.Steps(turnsToOperator), fileEnds.Add(ListDelay))
	}
	short := m.notYetUpdated(hop)
	// A stalled operator writes nothing, so its file ends early. Then the ClusterVersion,
	// in a file that goes on, says at the end that it is waiting for it.
	lost, _ := m.Lost(recording.KindClusterVersion)
	message := m.Versions.Last().Progressing.Message
	awaited, overdue := cvomessage.Awaited(message), cvomessage.Operators(message)
	stalled := func(name string) bool { return slices.Contains(awaited, name) || overdue[name] > 0 }
	vouched := lost.IsZero() && !m.endsEarly(recording.KindClusterVersion) && slices.ContainsFunc(short, stalled)
	return !vouched && (len(short) > 0 || m.endsUnsettled())
}

// turnsToOperator reports whether the cluster-version operator has news of an operator.
func turnsToOperator(before, after *recording.ClusterVersion) bool {
	said, failing := after.Progressing.Message, after.Failing.Reason
	return said != before.Progressing.Message && len(cvomessage.Operators(said)) > 0 ||
		failing != before.Failing.Reason && strings.HasPrefix(failing, "ClusterOperator")
}

func (m *Map) versionMoved(lastEvent time.Time) string {
	if m.MovedOnAfter(lastEvent) {
		return "an operator went on to another release"
	}
	hop, open := m.underWay()
	if !open || len(m.notYetUpdated(hop)) > 0 {
		return ""
	}
	// It says Completed, or what else it waits for, moments after the last operator is done.
	changes := steps(m.Operators, ChangesVersions)
	if anyAfter(changes, lastEvent) && !anyAfter(changes, m.To.Add(-time.Minute)) {
		return "every operator finished"
	}
	return ""
}

func (m *Map) poolsMoved(lastEvent time.Time) string {
	unanswered := Span{lastEvent.Add(PoolLag), m.To.Add(-PoolLag)}
	if slices.ContainsFunc(steps(m.Nodes, TookConfig), func(s Span) bool { return unanswered.Contains(s.To) }) {
		return "a node was updated"
	}
	return ""
}

// poolsBusy also holds for a file that ends before Completed with no sign of that
// upgrade, unless the nodes are there to say that it left them alone.
func (m *Map) poolsBusy(fileEnds time.Time) bool {
	if anyEndsAs(m.Pools, HoldsUp) {
		return true
	}
	v := m.Versions.Last()
	if v == nil || len(v.History) < 2 || !v.History[0].Ended.After(fileEnds) {
		return false
	}
	for _, h := range m.Pools {
		if h.During(Span{v.History[0].Started, m.To}).Ever(HasWork) {
			return false
		}
	}
	lost, _ := m.Lost(recording.KindNode)
	return !lost.IsZero() || !anyEndsAs(m.Nodes, func(n *recording.Node) bool { return n.CurrentConfig != "" })
}

func (m *Map) nodesMoved(lastEvent time.Time) string {
	switch at := lastEvent.Add(PoolLag); {
	case anyAfter(m.PoolGrowth(), at):
		return "a pool gained a machine"
	case anyAfter(m.poolProgress(), at):
		return "a pool counted another as updated"
	}
	return ""
}

func (m *Map) nodesBusy(time.Time) bool {
	return anyEndsAs(m.Nodes, func(n *recording.Node) bool {
		isReady := func(n *recording.Node) bool { return n.Ready.Status == recording.True }
		joining := !m.Nodes[n.Name][0].Initial && !m.Nodes[n.Name].Ever(isReady)
		return joining || IsUpdating(n)
	})
}

// NodesUncounted returns the time after the nodes' file ends, if no pool is there to say that none was added.
func (m *Map) NodesUncounted() Set {
	ends := m.sources[recording.KindNode].FileEnds
	if m.Shows(WorkerPool) || !m.endsEarly(recording.KindNode) {
		return Set{}
	}
	return Because(result.CauseGap, "the nodes' file ends at "+text.Clock(ends)).Over(Span{ends, m.To})
}
