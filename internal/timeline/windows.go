package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// placeWindows says when the cluster was upgrading, when its nodes were rebooting, and
// so what is in scope.
func (t *Timeline) placeWindows() {
	t.unknownUpgrade = t.findUnknownUpgrade()
	t.InUpgrade, t.Rebooting = t.unknownUpgrade, t.unknownUpgrade
	why := sight.Because(result.CauseGap, "it is not known whether machine-config's turn had come")
	for _, u := range t.Upgrades {
		doubts := sight.Possibly(t.doubtsAbout(u)...)
		work := sight.Surely(u.Work...).Minus(doubts).Or(doubts)
		reboots := work
		if u.WorkersUnfollowed {
			words := "workers were not followed, and may still have been updating after Completed at " + text.Clock(u.Completed)
			hours := Span{From: u.Completed, To: u.Completed.Add(unfollowedFor)}
			work = work.Or(sight.Because(result.CauseNotWatched, words).Over(hours))
			if !t.nodesRested(u.Completed) {
				reboots = work
			}
		}
		t.InUpgrade = t.InUpgrade.Or(work.Extended(t.UpgradeSettle).And(sight.Surely(Span{To: u.End})))
		phase := reboots.And(sight.Between(u.rebootsFrom, sight.Exactly(u.End), why))
		u.Reboots = phase.Possible.And(u.Work)
		t.Rebooting = t.Rebooting.Or(phase)
	}
	t.Judged = t.InUpgrade
	if t.Scope == recording.ScopeAll {
		t.Judged = sight.Set{}
		if !t.Installed.IsZero() {
			t.Judged = sight.Surely(Span{From: t.Installed, To: t.To})
		}
		t.Rebooting = t.Rebooting.Or(t.nodesRebooting().And(t.Judged).Minus(t.InUpgrade))
	}
	t.draining = t.nodesDraining().And(t.Rebooting)
}

// BeganUnjudged reports whether an interval began before the first judged stretch that
// it touches, or at a time that is not known.
func (t *Timeline) BeganUnjudged(interval *Interval) bool {
	touched := t.Judged.Possible.Overlapping(interval.Span)
	if len(touched) == 0 {
		return false
	}
	if interval.Initial && t.Sight.Shows(sight.Changes) {
		return interval.Segments[0].Since.IsZero() || !interval.From.After(touched[0].From)
	}
	return interval.From.Before(touched[0].From)
}

// ClearingTime is how long after an upgrade's window a single node's outages may take to clear.
const ClearingTime = 5 * time.Minute

// ClearingDeadlines returns the moments by which those should have cleared, or else the end of the input.
func (t *Timeline) ClearingDeadlines() sight.Set {
	var deadlines []Span
	for _, window := range t.Judged.Extended(ClearingTime).Sure {
		deadlines = append(deadlines, sight.At(sight.Earlier(window.To, t.To)))
	}
	return sight.Surely(deadlines...)
}

// Outlasts says whether an interval was still under way when the ClearingTime after its window was over.
func (t *Timeline) Outlasts(interval *Interval) sight.Answer {
	answer := sight.No
	if windows := t.InUpgrade.Possible.Overlapping(interval.Span); len(windows) > 0 {
		late := sight.Surely(Span{From: windows[0].From, To: sight.Never}).Minus(t.InUpgrade.Extended(ClearingTime))
		answer = interval.When().Meets(late).And(interval.When().Meets(t.InUpgrade))
	}
	if interval.Open {
		return answer.Or(sight.Maybe)
	}
	return answer
}

// doubtsAbout returns the stretches in which it is not known whether the upgrade was at work.
func (t *Timeline) doubtsAbout(u *Upgrade) []sight.Cause {
	doubts := t.workerDoubts(u)
	if u.opening.Latest.After(u.Opened) {
		doubt := sight.Because(result.CauseCloseCall, "the upgrade may or may not have begun")
		doubts = append(doubts, doubt.During(sight.Until(u.Opened, u.opening.Latest)))
	}
	if u.resumed && t.From.Sub(u.Completed) < t.UpgradeSettle {
		doubts = append(doubts, t.Sight.Earlier().During(Span{From: u.Opened, To: u.Completed}))
	}
	if at := t.poolsUpdatedAt(u); !at.IsZero() && at.Equal(u.Completed) {
		doubt := sight.Because(result.CauseNotShown, "the upgrade may have finished before its test said so")
		doubts = append(doubts, doubt.During(Span{From: t.lastReport(u).Add(1), To: at}))
	}
	if u != t.LastUpgrade() || !u.Completed.IsZero() {
		return doubts
	}
	seen := t.underWayUntil(u)
	doubt := sight.Because(result.CauseGap, "it is not known whether the upgrade was still under way")
	return append(doubts, doubt.During(Span{From: seen.Add(1), To: t.To}))
}

// lastReport returns when the last operator was seen to reach the target, or else when the upgrade opened.
func (t *Timeline) lastReport(u *Upgrade) time.Time {
	last := u.Opened
	for _, o := range t.Operators {
		if turn := o.TurnIn(u); turn != nil && turn.reported {
			last = sight.Later(last, turn.StillRunning)
		}
	}
	return last
}

// underWayUntil returns the last moment at which the last upgrade is known not to have
// been Completed. Without the ClusterVersion, that is while operators still worked towards it.
func (t *Timeline) underWayUntil(u *Upgrade) time.Time {
	seen := sight.UnchangedUntil(t.Sight, recording.KindClusterVersion, t.Sight.Versions, t.To)
	reported := t.lastReport(u)
	// An operator that stays behind says so only if the others show that the target stayed the same.
	if t.Sight.MovedOnAfter(seen) || !t.Sight.Shows(sight.WholeStatus) {
		return sight.Later(seen, reported)
	}
	var stalled time.Time
	stops := func(a, b *recording.Operator) bool {
		return a.Progressing.Status == recording.True && b.Progressing.Status != recording.True
	}
	for _, o := range t.Operators {
		turn := o.TurnIn(u)
		if turn == nil || turn.reported || o.Last == nil {
			continue
		}
		if turn.tookBack {
			return sight.Later(seen, reported)
		}
		rested := len(o.History.During(Span{From: seen, To: t.To}).Steps(stops)) > 0
		atWork := turn.State == result.TurnRunning && !turn.Latest.IsZero() && !rested
		// No release drops machine-config, and a rollback would take back what the others reported.
		if atWork || o.Name == sight.MachineConfig && u.Lags(o.Last) && reported.After(u.Opened) && !u.returns() {
			stalled = sight.Later(stalled, t.unchangedUntil(o, t.To))
		}
	}
	return sight.Later(sight.Later(seen, reported), stalled)
}

// findUnknownUpgrade returns the time in which the ClusterVersion was not there to rule one out.
func (t *Timeline) findUnknownUpgrade() sight.Set {
	const words = "it is not known whether an upgrade was under way"
	if len(t.Sight.Versions) == 0 && t.showsUpgrade() {
		return sight.Because(result.CauseNotWatched, words).Over(t.Span)
	}
	causes := slices.Clone(t.Sight.Missing)
	for _, blind := range t.Sight.Unseen(recording.KindClusterVersion).Sure {
		if u := t.LastUpgrade(); u != nil && u.Completed.IsZero() && blind.To.Equal(t.To) {
			blind.From = sight.Later(blind.From, t.underWayUntil(u).Add(1))
		}
		causes = append(causes, sight.Because(result.CauseGap, words).During(blind))
	}
	why := sight.Because(result.CauseNotShown,
		"nodes were being updated, and the log does not show whether for an upgrade")
	return sight.Possibly(causes...).Or(why.Over(t.unexplainedUpdates()...))
}

// unexplainedUpdates returns when a log has nodes being updated outside its upgrades. It
// does not show a pool being unpaused, nor an upgrade that began before it did.
func (t *Timeline) unexplainedUpdates() sight.Spans {
	if t.Sight.Shows(sight.WholeStatus) {
		return nil
	}
	early := t.From.Add(nodePause)
	if len(t.Upgrades) > 0 {
		early = t.Upgrades[0].Opened
	}
	var updates sight.Spans
	for _, rollout := range t.nodeRollouts() {
		if rollout.From.Before(early) {
			rollout.From = time.Time{}
		}
		updates = append(updates, rollout.Span)
	}
	updates = updates.Extended(t.UpgradeSettle)
	for _, u := range t.Upgrades {
		updates = updates.Minus(u.Windows)
	}
	return updates
}

// showsUpgrade reports whether the operators or the machines behave as in an upgrade.
func (t *Timeline) showsUpgrade() bool {
	return t.showsSeveralReleases() || slices.ContainsFunc(t.Nodes, func(n *Node) bool { return len(n.Updates) > 0 }) ||
		slices.ContainsFunc(t.Pools, func(p *Pool) bool { return p.Ever(sight.HasWork) })
}

func (t *Timeline) showsSeveralReleases() bool {
	versions := map[string]bool{}
	for _, o := range t.Operators {
		for _, r := range o.History {
			if r.State != nil && o.Payload && r.State.Version(sight.OwnVersion) != "" {
				versions[r.State.Version(sight.OwnVersion)] = true
			}
		}
	}
	return len(versions) > 1
}

// ofNodes adds to what nodes were seen to do the time in which one may have been drained or rebooted unnoticed.
func (t *Timeline) ofNodes(seen []Span) sight.Set {
	unseen := t.Sight.UnseenChanges(recording.KindNode)
	if !t.Sight.Shows(sight.NodeList) || !t.Sight.Shows(sight.WholeStatus) {
		unseen = []sight.Cause{sight.Because(result.CauseNotWatched, "it is not known whether a node was rebooting")}
	}
	return sight.Surely(seen...).Minus(t.Sight.Unseen(recording.KindNode)).Or(sight.Possibly(unseen...))
}

// nodesDraining returns the time in which a node was being emptied, or was away.
func (t *Timeline) nodesDraining() sight.Set {
	var spans, undated []Span
	begins := func(before, after *recording.Node) bool { return !isDraining(before) && isDraining(after) }
	for _, n := range t.Nodes {
		spans, undated = append(spans, n.Drains...), append(undated, n.Steps(begins)...)
		for _, outage := range n.Outages {
			if !outage.Joining {
				spans = append(spans, outage.Span)
			}
		}
	}
	why := sight.Because(result.CauseNotShown, "it is not known just when a node's drain began")
	return t.ofNodes(spans).Or(why.Over(undated...))
}

// nodesRebooting returns the time from each drain or reboot until that node was back at work.
func (t *Timeline) nodesRebooting() sight.Set {
	var spans []Span
	for _, n := range t.Nodes {
		reboots := slices.Clone(n.Drains)
		for _, outage := range n.Outages {
			if outage.Rebooted && !outage.Joining {
				reboots = append(reboots, outage.Span)
			}
		}
		// An admin's own reboot shows only as a cordon around it.
		busy := n.SpansWhere(t.To, func(n *recording.Node) bool { return n.Cordoned || sight.IsUpdating(n) })
		for _, reboot := range reboots {
			spans = append(append(spans, reboot), busy.Overlapping(reboot)...)
		}
	}
	return t.ofNodes(spans)
}
