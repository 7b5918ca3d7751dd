package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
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
	u.work, u.Finished = []Span{{u.Opened, u.Completed}}, u.Completed
	for _, rollout := range t.nodeRollouts() {
		if !rollout.To.After(u.Completed) || rollout.From.After(u.end) {
			continue
		}
		if rollout.From.After(u.Completed) && t.allNodesUpdated(u, rollout.From) {
			break
		}
		stretch := Span{later(rollout.From, u.Opened), earlier(rollout.To, u.end)}
		if last := &u.work[len(u.work)-1]; stretch.From.Sub(last.To) <= t.opts.UpgradeSettle {
			last.To = stretch.To
		} else {
			u.work = append(u.work, stretch)
		}
		u.Finished = stretch.To
		if rollout.Open || rollout.To.After(u.end) {
			u.Finished = time.Time{}
		}
	}
	u.WorkersUnfollowed = !u.Finished.IsZero() && !t.allNodesUpdated(u, u.end)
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
		last.To, last.Open = later(last.To, update.To), last.Open || update.Open
		left[update.fromConfig], left[update.toConfig] = true, false
	}
	due := func(n *Node) bool { return n.history.last() != nil && left[n.history.last().CurrentConfig] }
	if n := len(rollouts); n > 0 && t.To.Sub(rollouts[n-1].To) <= nodePause && slices.ContainsFunc(t.Nodes, due) {
		rollouts[n-1].To, rollouts[n-1].Open = t.To, true
	}
	return rollouts
}

// allNodesUpdated reports whether the nodes show their configuration, and every
// one that was there throughout had the upgrade's update by a moment. A hosted
// cluster's nodes can't have it before its control plane has.
func (t *Timeline) allNodesUpdated(u *Upgrade, by time.Time) bool {
	s := Span{u.Opened, by}
	if t.hosted {
		s.From = u.Completed.Add(-raceWindow)
	}
	within := func(update NodeUpdate) bool { return !update.Open && s.Contains(update.From) && s.Contains(update.To) }
	shown := false
	for _, n := range t.Nodes {
		first, last := n.history.at(s.From), n.history.at(s.To)
		if first == nil || last == nil || first.UID != last.UID || first.CurrentConfig == "" {
			continue
		}
		if !slices.ContainsFunc(n.Updates, within) {
			return false
		}
		shown = true
	}
	return shown
}

func (t *Timeline) nodesUpdatedIn(s Span) bool {
	return slices.ContainsFunc(t.Nodes, func(n *Node) bool {
		return slices.ContainsFunc(n.Updates, func(update NodeUpdate) bool { return update.Overlaps(s) })
	})
}

// nodesShowConfig reports whether an update of the nodes would have been seen.
func (t *Timeline) nodesShowConfig() bool {
	configured := func(n *Node) bool { return n.history.last() != nil && n.history.last().CurrentConfig != "" }
	return len(t.sight[recording.KindNode].blind) == 0 && slices.ContainsFunc(t.Nodes, configured)
}

// nodesRested reports whether the nodes were watched, and none was rebooted or
// replaced, from a moment on.
func (t *Timeline) nodesRested(from time.Time) bool {
	since := Span{from, t.To}
	if t.Fidelity != recording.Full || len(t.Nodes) == 0 {
		return false
	}
	if slices.ContainsFunc(t.sight[recording.KindNode].blurred, since.Overlaps) {
		return false
	}
	away := func(outage NodeOutage) bool { return !outage.Joining && outage.Overlaps(since) }
	return !slices.ContainsFunc(t.Nodes, func(n *Node) bool {
		last := &n.history[len(n.history)-1]
		return slices.ContainsFunc(n.Outages, away) || (last.state == nil && last.at.After(from))
	})
}

// workerDoubts returns the stretches after Completed in which it is not known
// whether the upgrade was still updating machines.
func (t *Timeline) workerDoubts(u *Upgrade) []Doubt {
	if u.Completed.IsZero() {
		return nil
	}
	var doubts []Doubt
	// add leaves out the settling time that follows work which was seen.
	add := func(doubt Doubt) {
		doubt.From = later(doubt.From, u.Completed)
		if doubt.To.Before(doubt.From) {
			return
		}
		for _, work := range u.work {
			if seen := earlier(work.To, doubt.From); !seen.Before(work.From) {
				doubt.From = later(doubt.From, seen.Add(t.opts.UpgradeSettle))
			}
		}
		doubt.To = earlier(doubt.To.Add(t.opts.UpgradeSettle), u.end)
		if doubt.From.Before(doubt.To) {
			doubts = append(doubts, doubt)
		}
	}
	for _, unseen := range t.machineDoubts() {
		if t.mayHaveWorked(u, unseen) {
			add(Doubt{Span: unseen, Why: "it is not known whether machines were still being updated"})
		}
	}
	if u.WorkersUnfollowed {
		why := "workers were not followed, and may still have been updating after Completed at " + text.Clock(u.Completed)
		for _, s := range (Span{u.Completed, u.Completed.Add(unfollowedFor)}).Minus(u.work) {
			add(Doubt{Span: s, Why: why, noReboots: t.nodesRested(u.Completed)})
		}
	}
	return doubts
}

// machineDoubts returns the stretches in which whatever shows the machines' updates
// was not seen, or shows a change with no date.
func (t *Timeline) machineDoubts() []Span {
	if len(t.Pools) > 0 {
		return t.poolDoubts()
	}
	unsure := spansOf(t.sight[recording.KindNode].blind)
	for _, n := range t.Nodes {
		for i, r := range n.history {
			before := n.history.before(i)
			if r.initial && r.at.Sub(t.From) > listDelay {
				unsure = append(unsure, Span{t.From, r.at})
			} else if before != nil && r.notBefore.Before(r.at) && !sameConfig(before, r.state) {
				unsure = append(unsure, Span{r.notBefore, r.at})
			}
		}
	}
	return union(unsure)
}

func sameConfig(a, b *recording.Node) bool {
	if b == nil {
		return false
	}
	return a.CurrentConfig == b.CurrentConfig && a.DesiredConfig == b.DesiredConfig && a.ConfigState == b.ConfigState
}

// mayHaveWorked reports whether the upgrade may have had work left in a stretch
// in which its machines were not seen.
func (t *Timeline) mayHaveWorked(u *Upgrade, unseen Span) bool {
	if slices.ContainsFunc(u.Windows, unseen.Overlaps) {
		return true
	}
	if len(t.Pools) == 0 {
		return !t.allNodesUpdated(u, unseen.From)
	}
	return slices.ContainsFunc(t.Pools, func(p *Pool) bool { return hasWork(p.history.at(unseen.From)) })
}
