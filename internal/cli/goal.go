package cli

import (
	"fmt"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// The values of --until that are not a version.
const (
	untilUpgrade = "upgrade"
	untilSignal  = "signal"
)

// goal decides when a run stops by itself.
type goal struct {
	// until is "" if the flag was not given.
	until        string
	command      *command
	startTimeout time.Duration

	// succeeded is when COMMAND was first seen to have succeeded.
	succeeded time.Time
	// reached says why there is nothing left to wait for.
	reached string
}

// abandoned reports whether COMMAND has failed with no upgrade to watch. Then not
// even an unreachable server is waited for.
func (g *goal) abandoned(t *timeline.Timeline) bool {
	return g.command.failure() != "" && !session.UpgradeOpen(t)
}

// awaited says what the run is waiting for, or "".
func (g *goal) awaited(t *timeline.Timeline) string {
	if g.abandoned(t) {
		g.reached = "COMMAND failed (" + g.command.failure() + "), and no upgrade is open"
		return ""
	}
	awaited := g.awaitedOfCluster(t)
	switch {
	case g.command == nil:
	case !g.command.exited() && awaited == "":
		awaited = "COMMAND to exit"
	case !g.command.exited():
		awaited += ", with COMMAND running"
	case awaited != "" && g.needsUpgrade(t) && t.LastUpgrade() == nil:
		awaited = g.awaitStart(t, awaited)
	}
	if awaited == "" && session.Disconnected(t) {
		return "the API server, to see what was missed"
	}
	return awaited
}

func (g *goal) needsUpgrade(t *timeline.Timeline) bool {
	return g.until != untilSignal && (g.until != "" || t.Scope != recording.ScopeAll)
}

func (g *goal) awaitedOfCluster(t *timeline.Timeline) string {
	switch {
	case !g.needsUpgrade(t) && g.until == "" && g.command != nil:
		g.reached = "COMMAND has exited, and the cluster has settled"
		return session.AwaitQuiet(t)
	case !g.needsUpgrade(t):
		return "a signal (SIGINT or SIGTERM) to stop"
	case g.until == "" || g.until == untilUpgrade:
		g.reached = "the upgrade window has closed"
		return session.AwaitUpgrade(t)
	}
	g.reached = "the cluster is at " + g.until
	return session.AwaitVersion(t, g.until)
}

// awaitStart allows for `oc adm upgrade` returning before the upgrade opens.
func (g *goal) awaitStart(t *timeline.Timeline, awaited string) string {
	if g.succeeded.IsZero() {
		g.succeeded = t.To
	}
	if deadline := g.succeeded.Add(g.startTimeout); t.To.Before(deadline) {
		return fmt.Sprintf("%s, until %s (COMMAND has succeeded)", awaited, text.Clock(deadline))
	}
	g.reached = fmt.Sprintf("no upgrade began within %s of COMMAND's success; %s", text.Duration(g.startTimeout), session.ReleaseAccepted(t))
	return ""
}
