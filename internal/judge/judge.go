// Package judge turns a recording into a result: timeline, rules, exceptions.
// It touches no cluster and no clock, so a replay always agrees with the run.
package judge

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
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
}

// Load returns a judge with a named policy or policy file, and these exceptions.
func Load(policy string, opts exceptions.Options, scope recording.Scope) (*Judge, error) {
	j := &Judge{PolicyName: filepath.Base(cmp.Or(policy, "default")), Scope: scope}
	var err error
	if j.Policy, err = rules.LoadPolicy(policy); err != nil {
		return nil, err
	}
	if j.Exceptions, err = exceptions.Load(opts); err != nil {
		return nil, err
	}
	return j, nil
}

// Judgement is a result, with what the richer reports draw from.
type Judgement struct {
	*result.Result
	Timeline *timeline.Timeline
	Policy   *rules.Policy
}

// Evaluate judges the recording.
func (j *Judge) Evaluate(rec *recording.Recording) *Judgement {
	judgement := j.EvaluateAt(rec, time.Time{})
	judgement.Run = j.identity(rec)
	return judgement
}

// EvaluateAt judges a recording that is still being written, as if it ended now.
func (j *Judge) EvaluateAt(rec *recording.Recording, now time.Time) *Judgement {
	opts := j.Policy.TimelineOptions()
	opts.Scope = cmp.Or(j.Scope, rec.Header.Scope, recording.ScopeUpgrade)
	opts.Overrides, opts.Now = j.Overrides, now
	t := timeline.Build(rec, opts)
	r := &result.Result{
		SchemaVersion: result.SchemaVersion,
		From:          t.From,
		To:            t.To,
		Scope:         string(t.Scope),
		Cluster:       cluster(t),
		Notes:         j.notes(t),
		Cases:         rules.Check(t, &j.Policy),
	}
	for _, u := range t.Upgrades {
		r.Upgrades = append(r.Upgrades, result.Upgrade{
			FromVersion: u.FromVersion, ToVersion: u.ToVersion, Started: u.Opened, Finished: u.Finished, Superseded: u.Superseded,
		})
	}
	for _, g := range t.Gaps {
		r.Gaps = append(r.Gaps, result.Gap{
			Kind: string(g.Kind), From: g.From, To: g.To, Cause: g.Cause, Closure: string(g.Closure), Inferred: g.Inferred,
		})
	}
	for _, rule := range rules.All {
		r.Rules = append(r.Rules, result.Rule{Name: rule.Name, Sentence: rule.Sentence, Remedy: rule.Remedy})
	}
	if j.Exceptions != nil {
		j.Exceptions.Apply(r)
	}
	r.Conclude()
	return &Judgement{r, t, &j.Policy}
}

func cluster(t *timeline.Timeline) result.Cluster {
	c := result.Cluster{
		Topology:      t.Cluster.Topology,
		Platform:      t.Cluster.Platform,
		Architectures: t.Cluster.Architectures,
		Releases:      t.Releases(t.Span),
		Nodes:         t.Cluster.Nodes,
	}
	if t.Scope == recording.ScopeAll {
		c.Releases = slices.Compact(append(t.Releases(timeline.Span{From: t.From, To: t.From}), c.Releases...))
	}
	return c
}
