package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	// unfollowedFor is how long after Completed workers that nobody follows may
	// well be rebooting.
	unfollowedFor = 6 * time.Hour
	// nodePause is the longest pause between two nodes of one rollout.
	nodePause = 5 * time.Minute
)

// followNodes stands in for the pools where none can be seen. It adds the nodes'
// rollouts to the upgrade's work, until every node has had its update.
func (t *Timeline) followNodes(u *Upgrade) {
	at := t.poolsUpdatedAt(u)
	u.Work, u.Finished = []Span{{From: u.Opened, To: u.Completed}}, cmp.Or(at, u.Completed)
	for _, rollout := range t.nodeRollouts() {
		if !rollout.To.After(u.Completed) && !rollout.Open || rollout.From.After(u.End) {
			continue
		}
		if rollout.From.After(u.Completed) && t.allNodesUpdated(u, rollout.From) {
			break
		}
		if last := u.Work[len(u.Work)-1]; rollout.From.Sub(last.To) <= t.UpgradeSettle || rollout.To.Before(at) {
			rollout.From = sight.Earlier(rollout.From, last.To)
		}
		u.addWork(rollout.Span, rollout.Open)
	}
	u.WorkersUnfollowed = at.IsZero() && u.Finished.Before(sight.Never) && !t.allNodesUpdated(u, u.End)
}

// beginsAmidNodes reports whether the input begins while nodes are being updated, soon
// after an upgrade completed.
func (t *Timeline) beginsAmidNodes(u *Upgrade) bool {
	rollouts := t.nodeRollouts()
	return len(rollouts) > 0 && rollouts[0].From.Sub(t.From) <= nodePause && rollouts[0].From.Before(u.End) &&
		t.From.Sub(u.Completed) < unfollowedFor
}

// poolsUpdatedAt returns when a log says that the upgrade's pools had all been updated, or zero.
func (t *Timeline) poolsUpdatedAt(u *Upgrade) time.Time {
	if i := slices.IndexFunc(t.Sight.PoolsUpdated, Span{From: u.Completed, To: u.End}.Contains); i >= 0 {
		return t.Sight.PoolsUpdated[i]
	}
	return time.Time{}
}

// nodeRollouts joins the nodes' updates into unbroken stretches. The last is open
// while a node is updating, or one that has just finished leaves another due.
func (t *Timeline) nodeRollouts() []NodeUpdate {
	var updates []NodeUpdate
	for _, n := range t.Nodes {
		updates = append(updates, n.Updates...)
	}
	slices.SortFunc(updates, func(a, b NodeUpdate) int { return a.From.Compare(b.From) })
	var rollouts []NodeUpdate
	left := map[string]bool{}
	for _, update := range updates {
		if len(rollouts) == 0 || update.From.Sub(rollouts[len(rollouts)-1].To) > nodePause {
			rollouts = append(rollouts, update)
			clear(left)
		}
		last := &rollouts[len(rollouts)-1]
		last.To, last.Open = sight.Later(last.To, update.To), last.Open || update.Open
		left[update.fromConfig], left[update.toConfig] = update.fromConfig != "", false
	}
	due := func(n *Node) bool { return n.Last() != nil && left[n.Last().CurrentConfig] }
	if n := len(rollouts); n > 0 && t.To.Sub(rollouts[n-1].To) <= nodePause && slices.ContainsFunc(t.Nodes, due) {
		rollouts[n-1].To, rollouts[n-1].Open = t.To, true
	}
	return rollouts
}

// allNodesUpdated reports whether the nodes show their configuration, and every
// one that was there throughout had the upgrade's update by a moment. A hosted
// cluster's nodes can't have it before its control plane has.
func (t *Timeline) allNodesUpdated(u *Upgrade, by time.Time) bool {
	s := Span{From: u.Opened, To: by}
	if t.Cluster.Hosted() {
		s.From = u.Completed.Add(-sight.RaceWindow)
	}
	annotated := t.Sight.Shows(sight.WholeStatus) // A log shows a configuration only when it changes.
	within := func(update NodeUpdate) bool { return !update.Open && s.Contains(update.From) && s.Contains(update.To) }
	shown := false
	for _, n := range t.Nodes {
		first, last := n.At(s.From), n.At(s.To)
		if first == nil || last == nil || first.UID != last.UID || annotated && first.CurrentConfig == "" {
			continue
		}
		if !slices.ContainsFunc(n.Updates, within) {
			return false
		}
		shown = true
	}
	return shown && t.Sight.Shows(sight.NodeList)
}

// nodesRested reports whether the nodes were watched, and none was drained, rebooted or replaced, from a moment on.
func (t *Timeline) nodesRested(from time.Time) bool {
	gone := func(n *Node) bool { return n.Last() == nil && n.At(from) != nil }
	return !t.nodesDraining().Possible.Overlaps(Span{From: from, To: t.To}) && !slices.ContainsFunc(t.Nodes, gone)
}

// workerDoubts returns the stretches after Completed in which it is not known
// whether the upgrade was still updating machines.
func (t *Timeline) workerDoubts(u *Upgrade) []sight.Cause {
	if u.Completed.IsZero() {
		return nil
	}
	unsure := t.machineDoubts(u)
	if at := t.poolsUpdatedAt(u); !at.IsZero() {
		unsure = append(unsure, Span{From: u.Work[0].To.Add(1), To: at})
	}
	if !t.Sight.Shows(sight.WorkerPool) && len(u.Work) > 0 { // Between nodes, a pool may be held up or paused.
		unsure = append(unsure, sight.Spans{{From: u.Completed, To: u.Work[len(u.Work)-1].To}}.Minus(u.Work)...)
	}
	afterCompleted := sight.Spans{{From: u.Completed.Add(1), To: u.End}}
	// A node's update that outlasts the sight of the pools shows the upgrade going on.
	if lost, _ := t.Sight.Lost(recording.KindPool); u.Work.Overlaps(sight.At(lost)) {
		for _, work := range t.NodeWork() {
			afterCompleted = afterCompleted.Minus(work.When.Sure.Overlapping(sight.At(lost)))
		}
	}
	doubt := sight.Because(result.CauseGap, "it is not known whether machines were still being updated")
	return doubt.Over(sight.Union(unsure...).And(afterCompleted)...).Why
}

// machineDoubts returns the stretches in which whatever shows the machines' updates
// was not seen, or shows a change with no date.
func (t *Timeline) machineDoubts(u *Upgrade) []Span {
	if t.Sight.Shows(sight.WorkerPool) {
		return t.poolDoubts()
	}
	unsure := slices.Clone(t.Sight.Unseen(recording.KindNode).Possible)
	for _, n := range t.Nodes {
		for _, update := range n.Updates {
			unsure = append(unsure, update.when.Possible.Minus(update.when.Sure).And(sight.Spans{t.Span})...)
		}
	}
	over := func(unseen Span) bool { return !u.Windows.Overlaps(unseen) && t.allNodesUpdated(u, unseen.From) }
	return slices.DeleteFunc(sight.Union(unsure...), over)
}
