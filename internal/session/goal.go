package session

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// The values of Goal.Until that are not a version.
const (
	// UntilUpgrade ends with the current or next upgrade window.
	UntilUpgrade = "upgrade"
	// UntilCommand ends once COMMAND has exited and no new node is settling.
	UntilCommand = "command"
	// UntilSignal never ends by itself.
	UntilSignal = "signal"
	// UntilQuiet is UntilUpgrade, except that under scope "all" it needs no
	// upgrade: it ends once none is open and no new node is settling.
	UntilQuiet = "quiet"
)

const awaitServer = "the API server, to see what was missed"

// Goal says when a run stops by itself.
type Goal struct {
	// Until is one of the constants above, or a version. The default is
	// UntilUpgrade, or under scope "all" UntilSignal.
	Until string
	// Command is nil if the run has none.
	Command Command
	// StartTimeout is how long an upgrade may take to open once Command has succeeded.
	StartTimeout time.Duration
}

// Command is the user's COMMAND, which is expected to start an upgrade.
type Command interface {
	Exited() bool
	// Failure says how it failed, or "" if it hasn't.
	Failure() string
}

// decision is what to do after one judgement: wait, or stop for a reason.
type decision struct {
	awaited, reason string
	// abandoned is set if nothing came of COMMAND. Then not even an unreachable
	// server is waited for.
	abandoned bool
}

// progress follows a goal from one judgement to the next.
type progress struct {
	Goal
	// began is the time of the first judgement, and succeeded when COMMAND was
	// first seen to have succeeded.
	began, succeeded time.Time
	overtime         overtime
	// exited is whether COMMAND had at the last decision, and ends are the times
	// after it at which something that it may have waited for is over.
	exited bool
	ends   []time.Time
}

// outdated reports whether the last decision may have changed with no event to show it.
func (p *progress) outdated(now time.Time) bool {
	return p.Command != nil && p.Command.Exited() != p.exited || slices.ContainsFunc(p.ends, now.After)
}

func (p *progress) noteEnds(t *timeline.Timeline) {
	p.ends = []time.Time{p.succeeded.Add(p.StartTimeout), p.overtime.began.Add(maxOvertime)}
	if u := t.LastUpgrade(); u != nil {
		p.ends = append(p.ends, u.Closes, u.Closes.Add(timeline.ClearingTime))
	}
	for _, join := range t.Joins {
		p.ends = append(p.ends, join.To)
	}
	p.ends = slices.DeleteFunc(p.ends, func(end time.Time) bool { return !end.After(t.To) })
}

// decide waits for the goal, then for the loose ends of that moment, and then
// for the server, if a watch is broken.
func (p *progress) decide(j *judge.Judgement) decision {
	t := j.Timeline
	p.began = cmp.Or(p.began, t.To)
	p.exited = p.Command != nil && p.Command.Exited()
	defer p.noteEnds(t)
	d := p.decideWithCommand(t)
	if d.awaited != "" {
		p.overtime = overtime{}
		return d
	}
	if d.abandoned && (!p.sawUpgrade(t) || t.Sight.Disconnected()) {
		return d
	}
	if awaited := p.overtime.awaited(j); awaited != "" {
		return decision{awaited: awaited}
	}
	if t.Sight.Disconnected() {
		return decision{awaited: awaitServer}
	}
	return d
}

func (p *progress) decideWithCommand(t *timeline.Timeline) decision {
	d := p.decideByCluster(t)
	if p.Command == nil {
		return d
	}
	if !p.Command.Exited() {
		if d.awaited == "" {
			return decision{awaited: "COMMAND to exit"}
		}
		return decision{awaited: d.awaited + ", with COMMAND running"}
	}
	if p.Until == UntilCommand && d.awaited != "" {
		return d
	}
	if failure := p.Command.Failure(); failure != "" && awaitOpenUpgrade(t) == "" {
		return decision{reason: "COMMAND failed (" + failure + "), and no upgrade is open", abandoned: true}
	}
	if d.awaited != "" && p.until(t) != UntilSignal && !p.sawUpgrade(t) {
		return p.awaitStart(t, d.awaited)
	}
	return d
}

func (p *progress) decideByCluster(t *timeline.Timeline) decision {
	until := p.until(t)
	switch until {
	case UntilSignal:
		return decision{awaited: "a signal (SIGINT or SIGTERM) to stop"}
	case UntilCommand:
		return decision{awaited: text.List(joiningNodes(t.Joins, t.To), 4), reason: "COMMAND has exited"}
	case UntilQuiet:
		return decision{awaited: Unsettled(t), reason: "the cluster is quiet"}
	case UntilUpgrade:
		if p.Command != nil && t.LastUpgrade() != nil && !p.sawUpgrade(t) {
			return decision{awaited: "a further upgrade to start" + refusal(t)}
		}
		return decision{awaited: awaitUpgrade(t), reason: "the upgrade window has closed"}
	default:
		return decision{awaited: awaitVersion(t, until), reason: "the cluster is at " + until}
	}
}

// until applies the defaults, which depend on a scope that may be the recording's own.
func (p *progress) until(t *timeline.Timeline) string {
	if t.Scope == recording.ScopeAll {
		return cmp.Or(p.Until, UntilSignal)
	}
	if p.Until == UntilQuiet {
		return UntilUpgrade
	}
	return cmp.Or(p.Until, UntilUpgrade)
}

// sawUpgrade leaves out one that a resumed recording had seen to its close.
func (p *progress) sawUpgrade(t *timeline.Timeline) bool {
	u := t.LastUpgrade()
	return u != nil && (u.Finished.IsZero() || u.Closes.After(p.began))
}

// awaitStart allows for `oc adm upgrade` returning before the upgrade opens.
func (p *progress) awaitStart(t *timeline.Timeline, awaited string) decision {
	p.succeeded = cmp.Or(p.succeeded, t.To)
	if deadline := p.succeeded.Add(p.StartTimeout); t.To.Before(deadline) {
		return decision{awaited: fmt.Sprintf("%s, until %s (COMMAND has succeeded)", awaited, text.Clock(deadline))}
	}
	reason := "no upgrade began within " + text.Duration(p.StartTimeout) + " of COMMAND's success; "
	return decision{reason: reason + releaseAccepted(t), abandoned: true}
}
