// Package monitortests judges an OpenShift upgrade from a Go test: [Start] a
// monitor, upgrade the cluster, and [Monitor.Stop] it to get the result. [Check]
// judges saved files instead.
//
// An error means that something could not be done. A cluster that does not
// conform is no error: compare the result's Verdict with [result.Pass].
//
// The package needs no test framework. Its subpackage conformance has Ginkgo
// specs and Gomega matchers.
package monitortests

import (
	"context"
	"errors"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/junit"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// Options mirror the command line's flags. The zero value judges the upgrade
// windows by the default policy and the built-in exceptions, and keeps no files.
type Options struct {
	// Policy is "default", "strict" or the path of a policy file.
	Policy string
	// Rules are applied besides the built-in ones.
	Rules []rules.Rule
	// Exceptions adds to the built-in list, or drops it.
	Exceptions exceptions.Options
	// Scope is "upgrade", or "all" to judge everything after installation. The
	// default is a recording's own, and otherwise "upgrade".
	Scope string
	// Operators, if set, are the only ones whose cases the result has, besides
	// coverage. One that the run never saw is an error, which comes with the result.
	Operators []string
	// ArtifactDir, if set, gets the reports and the recording.
	ArtifactDir string
	// JUnit adapts the JUnit report in ArtifactDir.
	JUnit junit.Options

	// Probes are asked once a second, besides the policy's own. Each is "NAME=URL", or "api" for the API server.
	Probes []string
	// OnEvent, if set, gets each event from [Start] on, in order, and the last within [Monitor.Stop]. It runs on
	// a goroutine of the monitor's. Its context ends after 10 s, and a call that outlasts that is left behind.
	OnEvent func(context.Context, result.Event)
	// Deadline, if set, gives OnEvent a late event once the estimated finish is past it.
	Deadline time.Time
}

func (o *Options) judge() (*judge.Judge, error) {
	scope := o.Scope
	if scope != "" {
		var err error
		scope, err = vocabulary.OneOf("scope", scope,
			[]string{string(recording.ScopeUpgrade), string(recording.ScopeAll)})
		if err != nil {
			return nil, err
		}
	}
	j, err := judge.Load(o.Policy, o.Exceptions, recording.Scope(scope), o.Rules...)
	if err != nil {
		return nil, err
	}
	return j, j.Choose(o.Operators)
}

func (o *Options) writeReports(j *judge.Judgement) error {
	if o.ArtifactDir == "" {
		return j.Err
	}
	if err := report.PrepareDir(o.ArtifactDir); err != nil {
		return err
	}
	return errors.Join(j.Err, report.WriteArtifacts(o.ArtifactDir, j, o.JUnit))
}
