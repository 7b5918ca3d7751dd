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
		if rollout.From.After(u.Completed) && t.nodesUpdated(Span{u.Opened, rollout.From}) {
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
	u.WorkersUnfollowed = !u.Finished.IsZero() && !t.nodesUpdated(Span{u.Opened, u.end})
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

// nodesUpdated reports whether the nodes show their configuration, and every one
// that was there throughout s finished an update within it.
func (t *Timeline) nodesUpdated(s Span) bool {
	shown := false
	for _, n := range t.Nodes {
		first, last := n.history.at(s.From), n.history.at(s.To)
		if first == nil || last == nil || first.UID != last.UID || first.CurrentConfig == "" {
			continue
		}
		if !slices.ContainsFunc(n.Updates, func(update NodeUpdate) bool { return !update.Open && s.Contains(update.To) }) {
			return false
		}
		shown = true
	}
	return shown
}

// workerDoubts returns the stretches after Completed in which it is not known
// whether the upgrade was still updating machines.
func (t *Timeline) workerDoubts(u *Upgrade) []Doubt {
	if u.Completed.IsZero() {
		return nil
	}
	unseen := t.poolDoubts()
	if len(t.Pools) == 0 {
		unseen = t.sight[recording.KindNode].blurred
	}
	var doubts []Doubt
	add := func(s Span, why string) {
		s.From = later(s.From, u.Completed).Add(t.opts.UpgradeSettle)
		s.To = earlier(s.To.Add(t.opts.UpgradeSettle), u.end)
		if s.From.Before(s.To) {
			doubts = append(doubts, Doubt{Span: s, Why: why})
		}
	}
	for _, s := range unseen {
		if t.mayHaveWorked(u, s) {
			add(s, "it is not known whether machines were still being updated")
		}
	}
	if u.WorkersUnfollowed {
		const why = "workers were not followed, and may still have been updating; the upgrade was Completed at "
		for _, s := range (Span{u.Completed, u.Completed.Add(unfollowedFor)}).Minus(u.work[1:]) {
			add(Span{later(s.From, u.work[0].To), s.To}, why+text.Clock(u.Completed))
		}
	}
	return doubts
}

// mayHaveWorked reports whether the upgrade may have had work left in a stretch
// in which its machines were not seen.
func (t *Timeline) mayHaveWorked(u *Upgrade, unseen Span) bool {
	paused := func(p *Pool) bool { return hasWork(p.history.at(unseen.From)) }
	return slices.ContainsFunc(u.Windows, unseen.Overlaps) || slices.ContainsFunc(t.Pools, paused)
}
