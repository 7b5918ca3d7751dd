package session

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// AwaitUpgrade says what stands between now and the close of the current or
// next upgrade window, or "".
func AwaitUpgrade(t *timeline.Timeline) string {
	if t.LastUpgrade() != nil {
		return awaitOpenUpgrade(t)
	}
	if t.Installed.IsZero() {
		return "the installation to complete, and then an upgrade"
	}
	return "an upgrade to start" + Refusal(t)
}

// Refusal quotes, after a space, the CVO's refusal of a release, if it has one.
func Refusal(t *timeline.Timeline) string {
	if t.Version == nil || t.Version.ReleaseAccepted.Status != recording.False {
		return ""
	}
	return " (" + ReleaseAccepted(t) + ")"
}

// ReleaseAccepted quotes that condition.
func ReleaseAccepted(t *timeline.Timeline) string {
	if t.Version == nil || t.Version.ReleaseAccepted.Status == "" {
		return "ReleaseAccepted is not reported"
	}
	c := t.Version.ReleaseAccepted
	return text.Line(fmt.Sprintf("ReleaseAccepted=%s, %s: %s", c.Status, c.Reason, c.Message), 1000)
}

// AwaitVersion says what stands between now and the whole cluster, paused pools
// too, having settled at a version, or "". "4.22" is any release of 4.22.
func AwaitVersion(t *timeline.Timeline, version string) string {
	if awaited := awaitOpenUpgrade(t); awaited != "" {
		return awaited
	}
	var current recording.HistoryEntry
	if t.Version != nil && len(t.Version.History) > 0 {
		current = t.Version.History[0]
	}
	if !current.Completed || (current.Version != version && timeline.MajorMinor(current.Version) != version) {
		return "an upgrade to " + version + Refusal(t)
	}
	if paused := t.PoolsWithWork(true); len(paused) > 0 {
		return "paused pool " + text.List(paused, 5) + " to be unpaused and updated"
	}
	return ""
}

// UpgradeOpen reports whether an upgrade window is open at the end.
func UpgradeOpen(t *timeline.Timeline) bool {
	u := t.LastUpgrade()
	return u != nil && (u.Finished.IsZero() || u.Closes.After(t.To))
}

func awaitOpenUpgrade(t *timeline.Timeline) string {
	u := t.LastUpgrade()
	switch {
	case u == nil:
		return ""
	case u.Completed.IsZero():
		return "the upgrade to " + u.ToVersion + " to complete" + running(t, u)
	case u.Finished.IsZero():
		return "pool " + text.List(t.PoolsWithWork(false), 5) + " to be updated"
	case u.Closes.After(t.To):
		return "the cluster to settle, until " + text.Clock(u.Closes)
	}
	return ""
}

func running(t *timeline.Timeline, u *timeline.Upgrade) string {
	var names []string
	for _, o := range t.Operators {
		if turn := o.TurnIn(u); turn != nil && turn.State == timeline.Running {
			names = append(names, o.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return ": " + text.List(names, 4)
}

// Disconnected reports whether something that a verdict needs is not being watched.
func Disconnected(t *timeline.Timeline) bool {
	return slices.ContainsFunc(t.Gaps, func(g timeline.Gap) bool { return g.Closure == recording.Open && g.Kind != recording.KindPod })
}

// AwaitQuiet says which open upgrade window or new node's window has yet to
// close, or "".
func AwaitQuiet(t *timeline.Timeline) string {
	if awaited := awaitOpenUpgrade(t); awaited != "" {
		return awaited
	}
	if i := slices.IndexFunc(t.Joins, func(j timeline.Join) bool { return j.To.After(t.To) }); i >= 0 {
		return "new node " + t.Joins[i].Node + " to be Ready and settle"
	}
	return ""
}
