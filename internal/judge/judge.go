// Package judge turns a recording into a result: timeline, rules, exceptions.
// It touches no cluster and no clock, so a replay always agrees with the run.
package judge

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/obstacle"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/uptime"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// Judge holds what a recording is judged by.
type Judge struct {
	Policy rules.Policy
	// PolicyName is what reports call the policy.
	PolicyName string
	// Exceptions may be nil.
	Exceptions *exceptions.List
	// Scope defaults to the recording's own, and then to ScopeUpgrade.
	Scope     recording.Scope
	Overrides recording.Facts

	// chosen are the operators that are judged, sorted, or empty for all.
	chosen []string
	// required are the rules whose skips are inconclusive.
	required []string
}

// Load returns a judge with a named policy or policy file, these exceptions, and
// rules besides the built-in ones.
func Load(policy string, opts exceptions.Options, scope recording.Scope, added ...rules.Rule) (*Judge, error) {
	j := &Judge{PolicyName: filepath.Base(cmp.Or(policy, "default")), Scope: scope}
	var err error
	j.Policy, err = rules.LoadPolicy(policy, added...)
	if err != nil {
		return nil, err
	}
	opts.Rules = slices.Concat(opts.Rules, AddedRules(&j.Policy))
	j.Exceptions, err = exceptions.Load(opts)
	if err != nil {
		return nil, err
	}
	return j, nil
}

// AddedRules names a policy's rules that are not built in.
func AddedRules(policy *rules.Policy) []string {
	var names []string
	for _, rule := range policy.Applied()[len(rules.Builtin()):] {
		names = append(names, rule.Name)
	}
	return names
}

// Judgement is a result, with what the richer reports draw from.
type Judgement struct {
	*result.Result
	Timeline *timeline.Timeline
	Policy   *rules.Policy
	// Err is set if a rule panicked or is misspelt, or a chosen operator was never seen. The result
	// is whole all the same, and inconclusive where that matters.
	Err error
	// Replay is a shell command that gives this judgement again, if the caller knows one.
	Replay string
}

// InTheWay returns what is in the way at the last moment.
func (j *Judgement) InTheWay() []result.Obstacle { return j.InTheWayOf("") }

// InTheWayOf is InTheWay for an update to the given version.
func (j *Judgement) InTheWayOf(target string) []result.Obstacle {
	return obstacle.InTheWay(j.Timeline, j.Policy.Limit, target)
}

// Evaluate judges the recording.
func (j *Judge) Evaluate(rec *recording.Recording) *Judgement {
	run := make(chan result.Run, 1)
	go func() { run <- j.identity(rec) }() // Its id takes a pass over every event.
	judgement := j.EvaluateAt(rec, time.Time{})
	judgement.Run = <-run
	return judgement
}

// EvaluateAt judges a recording that is still being written, as if it ended now.
func (j *Judge) EvaluateAt(rec *recording.Recording, now time.Time) *Judgement {
	t := timeline.Build(rec, timeline.Options{
		Scope:         cmp.Or(j.Scope, rec.Header.Scope, recording.ScopeUpgrade),
		Stages:        j.Policy.Stages,
		UpgradeSettle: j.Policy.Upgrade.Settle,
		RolloutQuiet:  j.Policy.Upgrade.RolloutQuiet,
		JoinSettle:    j.Policy.ScaleUp.Settle,
		JoinMax:       j.Policy.ScaleUp.Max,
		Overrides:     j.Overrides,
		Now:           now,
	})
	cases, err := j.Policy.Check(t.Ref())
	r := &result.Result{
		SchemaVersion:  result.SchemaVersion,
		From:           t.From,
		To:             t.To,
		Stopped:        t.Sight.End != nil,
		FromLog:        !t.Sight.Shows(sight.WholeStatus),
		Scope:          string(t.Scope),
		Cluster:        t.Summary(),
		Upgrades:       upgrades(t),
		Obstacles:      obstacle.All(t, j.Policy.Limit),
		Gaps:           t.Sight.Breaks(),
		OutsideWindows: j.outsideWindows(t),
		Turns:          j.turns(t),
		Nodes:          nodeUpdates(t),
		Probes:         uptime.Of(t, j.Policy.OperatorOf),
		Notes:          j.notes(t),
		Cases:          cases,
	}
	r.Notes = slices.Concat(outsideNotes(r.OutsideWindows), r.Notes, j.strangerNotes(t))
	err = errors.Join(err, j.confine(r, t))
	j.enforceRequired(r.Cases)
	r.Rules = j.describeRules(r.Cases)
	if j.Exceptions != nil {
		j.Exceptions.Apply(r)
	}
	r.Conclude()
	return &Judgement{Result: r, Timeline: t, Policy: &j.Policy, Err: err}
}
