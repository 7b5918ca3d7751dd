// Package session is one live run: record a cluster, then judge that recording.
// The command line and the library share it, and it alone decides when a run has
// seen enough.
package session

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/ci"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/probe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/version"
)

// Options describe a run.
type Options struct {
	Recorder cluster.Options
	Judge    *judge.Judge
	// Dir is the artifact folder, which must exist.
	Dir string
	// Reports are the paths that an earlier run's reports would have. They are
	// removed once this run records anything.
	Reports []string
	Resume  bool
	// Probes are asked besides the policy's own. Each is "NAME=URL" or "api".
	Probes []string
	// Job overrides what the environment says of the CI job.
	Job recording.Job
}

// Session is an open recording.
type Session struct {
	log      *recording.Log
	recorder *cluster.Recorder
	prober   *probe.Prober
	judge    *judge.Judge
	resumed  bool
}

// Open claims the recording in the artifact folder. It does not touch the cluster.
func Open(opts Options) (*Session, error) {
	targets, err := probeTargets(opts)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(opts.Dir, recording.FileName)
	log, err := recording.OpenLog(path, opts.Judge.Scope, version.String(), opts.Resume)
	if err != nil {
		return nil, err
	}
	log.SetJob(ci.Current(opts.Job))
	log.Outdates(opts.Reports...)
	opts.Recorder.Timing.StalledDrain = opts.Judge.Policy.Upgrade.StalledDrain
	opts.Recorder.Config = oneAtATime(opts.Recorder.Config)
	s := &Session{log: log, recorder: cluster.New(log, opts.Recorder), judge: opts.Judge}
	s.prober = probe.New(log, probe.Options{Targets: targets, Cluster: opts.Recorder.Config, Now: s.recorder.Now})
	s.resumed = len(log.Recording().Events) > 0
	return s, nil
}

func probeTargets(opts Options) ([]probe.Target, error) {
	probes, err := opts.Judge.Policy.ProbesWith(opts.Probes)
	targets := make([]probe.Target, len(probes))
	for i, p := range probes {
		targets[i] = probe.Target{Name: p.Name, URL: p.URL, CAFile: p.CAFile, Timeout: p.Timeout}
		err = errors.Join(err, targets[i].Check())
	}
	return targets, err
}

// oneAtATime lets the recorder and the probes share a loader.
func oneAtATime(load func() (*rest.Config, error)) func() (*rest.Config, error) {
	var mu sync.Mutex
	return func() (*rest.Config, error) {
		mu.Lock()
		defer mu.Unlock()
		return load()
	}
}

// Resumed reports whether the session continues an earlier one's recording.
func (s *Session) Resumed() bool { return s.resumed }

// Start returns once the cluster's state is on disk. For as long as timeout
// lasts it tries again after a failure, which it tells to waiting.
func (s *Session) Start(ctx context.Context, timeout time.Duration, waiting func(error)) error {
	if err := awaitCluster(ctx, timeout, waiting, s.recorder.Start); err != nil {
		return err
	}
	err := errors.Join(s.prober.Start(ctx), s.log.Err())
	if err != nil {
		s.prober.Stop()
		s.recorder.Stop(recording.End{}, false) // Nothing more gets written.
	}
	return err
}

// awaitCluster calls try until it succeeds or timeout has passed, and tells each failure to waiting.
func awaitCluster(
	ctx context.Context, timeout time.Duration, waiting func(error), try func(context.Context) error,
) error {
	deadline := time.Now().Add(timeout)
	for pause := time.Second / 4; ; pause = min(2*pause, 5*time.Second) {
		err := try(ctx)
		left := time.Until(deadline)
		if err == nil || left <= 0 || ctx.Err() != nil || errors.Is(err, cluster.ErrOtherCluster) {
			return err
		}
		waiting(err)
		select {
		case <-ctx.Done():
			return err
		case <-time.After(min(pause, left)):
		}
	}
}

// Finish stops recording and judges what was written. caughtUp is what Follow
// returned. If the recording could not be written whole, there is an error, and
// also a judgement of as much as there is, if that is anything and the folder is
// still this run's.
func (s *Session) Finish(end recording.End, caughtUp bool) (*judge.Judgement, error) {
	s.prober.Stop()
	s.recorder.Stop(end, caughtUp)
	rec, err := s.log.Recording(), errors.Join(s.log.Err(), s.log.Close())
	if len(rec.Events) == 0 || errors.Is(err, recording.ErrReplaced) {
		return nil, err
	}
	return s.judge.Evaluate(rec), err
}

// Abandon closes a session that never started, and leaves the folder as it was.
func (s *Session) Abandon() error { return s.log.Close() }
