package session

import (
	"fmt"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// awaitUpgrade says what stands between now and the close of the current or
// next upgrade window, or "".
func awaitUpgrade(t *timeline.Timeline) string {
	if t.LastUpgrade() != nil {
		return awaitOpenUpgrade(t)
	}
	if t.Installed.IsZero() {
		return "the installation to complete, and then an upgrade"
	}
	return "an upgrade to start" + refusal(t)
}

// refusal quotes, after a space, the CVO's refusal of a release, if it has one.
func refusal(t *timeline.Timeline) string {
	if t.Version == nil || t.Version.ReleaseAccepted.Status != recording.False {
		return ""
	}
	return " (" + releaseAccepted(t) + ")"
}

// releaseAccepted quotes that condition.
func releaseAccepted(t *timeline.Timeline) string {
	if t.Version == nil || t.Version.ReleaseAccepted.Status == "" {
		return "ReleaseAccepted is not reported"
	}
	c := t.Version.ReleaseAccepted
	return text.Line(fmt.Sprintf("ReleaseAccepted=%s, %s: %s", c.Status, c.Reason, c.Message), 1000)
}

// awaitVersion says what stands between now and the whole cluster, paused pools
// too, having settled at a version, or "". "4.22" is any release of 4.22.
func awaitVersion(t *timeline.Timeline, version string) string {
	if awaited := awaitOpenUpgrade(t); awaited != "" {
		return awaited
	}
	var current recording.HistoryEntry
	if t.Version != nil && len(t.Version.History) > 0 {
		current = t.Version.History[0]
	}
	if !current.Completed || (current.Version != version && sight.MajorMinor(current.Version) != version) {
		return "an upgrade to " + version + refusal(t)
	}
	if paused := t.PoolsWithWork(true); len(paused) > 0 {
		return "paused pool " + text.List(paused, 5) + " to be unpaused and updated"
	}
	return ""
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
		if turn := o.TurnIn(u); turn != nil && turn.State == result.TurnRunning {
			names = append(names, o.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return ": " + text.List(names, 4)
}

// Unsettled says which open upgrade window or new node's window has yet to
// close, or "".
func Unsettled(t *timeline.Timeline) string {
	if awaited := awaitOpenUpgrade(t); awaited != "" {
		return awaited
	}
	return text.List(joiningNodes(t.Joins, t.To), 4)
}
