package cli

import (
	"cmp"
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

	// began is the time of the first judgement, and succeeded when COMMAND was
	// first seen to have succeeded.
	began, succeeded time.Time
	// reached says why there is nothing left to wait for.
	reached string
	// abandoned is set if that is because no upgrade came of COMMAND. Then not even
	// an unreachable server is waited for.
	abandoned bool
}

// awaited says what the run is waiting for, or "".
func (g *goal) awaited(t *timeline.Timeline) string {
	g.began, g.abandoned = cmp.Or(g.began, t.To), false
	if failure := g.command.failure(); failure != "" && !session.UpgradeOpen(t) {
		return g.abandon("COMMAND failed (" + failure + "), and no upgrade is open")
	}
	awaited := g.awaitedOfCluster(t)
	switch {
	case g.command == nil:
	case !g.command.exited() && awaited == "":
		awaited = "COMMAND to exit"
	case !g.command.exited():
		awaited += ", with COMMAND running"
	case awaited != "" && g.target(t) != untilSignal && !g.sawUpgrade(t):
		return g.awaitStart(t, awaited)
	}
	if awaited == "" && session.Disconnected(t) {
		return "the API server, to see what was missed"
	}
	return awaited
}

func (g *goal) abandon(why string) string {
	g.reached, g.abandoned = why, true
	return ""
}

func (g *goal) target(t *timeline.Timeline) string {
	if g.until == "" && t.Scope == recording.ScopeAll {
		return untilSignal
	}
	return cmp.Or(g.until, untilUpgrade)
}

// sawUpgrade leaves out one that a resumed recording had seen to its close.
func (g *goal) sawUpgrade(t *timeline.Timeline) bool {
	u := t.LastUpgrade()
	return u != nil && (u.Finished.IsZero() || u.Closes.After(g.began))
}

func (g *goal) awaitedOfCluster(t *timeline.Timeline) string {
	switch target := g.target(t); {
	case target == untilSignal:
		return "a signal (SIGINT or SIGTERM) to stop"
	case target != untilUpgrade:
		g.reached = "the cluster is at " + target
		return session.AwaitVersion(t, target)
	case g.command != nil && t.LastUpgrade() != nil && !g.sawUpgrade(t):
		return "a further upgrade to start" + session.Refusal(t)
	}
	g.reached = "the upgrade window has closed"
	return session.AwaitUpgrade(t)
}

// awaitStart allows for `oc adm upgrade` returning before the upgrade opens.
func (g *goal) awaitStart(t *timeline.Timeline, awaited string) string {
	g.succeeded = cmp.Or(g.succeeded, t.To)
	if deadline := g.succeeded.Add(g.startTimeout); t.To.Before(deadline) {
		return fmt.Sprintf("%s, until %s (COMMAND has succeeded)", awaited, text.Clock(deadline))
	}
	return g.abandon(fmt.Sprintf("no upgrade began within %s of COMMAND's success; %s", text.Duration(g.startTimeout), session.ReleaseAccepted(t)))
}
