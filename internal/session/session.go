// Package session is one live run: record a cluster, then judge that recording.
// The command line and the library share it.
package session

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/version"
)

// Options describe a run.
type Options struct {
	Recorder cluster.Options
	Judge    *judge.Judge
	// Dir is the artifact folder.
	Dir    string
	Resume bool
}

// Session is an open recording.
type Session struct {
	log      *recording.Log
	recorder *cluster.Recorder
	judge    *judge.Judge
}

// Open claims the recording in the artifact folder. It does not touch the cluster.
func Open(opts Options) (*Session, error) {
	if err := report.PrepareDir(opts.Dir); err != nil {
		return nil, err
	}
	log, err := recording.OpenLog(filepath.Join(opts.Dir, recording.FileName), opts.Judge.Scope, version.String(), opts.Resume)
	if err != nil {
		return nil, err
	}
	return &Session{log, cluster.New(log, opts.Recorder), opts.Judge}, nil
}

// Start returns once the cluster's state is on disk. For as long as patience
// lasts it tries again after a failure, which it tells to waiting.
func (s *Session) Start(ctx context.Context, patience time.Duration, waiting func(error)) error {
	deadline := time.Now().Add(patience)
	for pause := time.Second / 4; ; pause = min(2*pause, 5*time.Second) {
		err := s.recorder.Start(ctx)
		if err == nil {
			if err = s.log.Err(); err != nil {
				s.recorder.Stop(recording.End{}, false) // Nothing more gets written.
			}
			return err
		}
		left := time.Until(deadline)
		if left <= 0 || ctx.Err() != nil || errors.Is(err, cluster.ErrOtherCluster) {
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

// Follow judges the recording again and again as it grows, and shows each
// judgement to pending, which says what is still awaited. Follow returns true
// once nothing is, even after a fresh list of every kind. It returns false when
// ctx ends or the recording can't be written.
func (s *Session) Follow(ctx context.Context, pending func(*judge.Judgement) bool) bool {
	const tick = 200 * time.Millisecond
	var seen int
	var judged time.Time
	var cost time.Duration
	for {
		// However large the recording, judging it takes a small share of a core.
		events, idle := s.log.Recording().Events, time.Since(judged)
		if idle > 100*cost && (slices.ContainsFunc(events[seen:], isNews) || idle > max(time.Second/2, 300*cost)) {
			began := time.Now()
			j := s.now()
			seen, judged, cost = len(events), time.Now(), min(time.Since(began), 30*time.Millisecond)
			// While a gap is open, the recorder's own retries are what closes it.
			if !pending(j) && !Disconnected(j.Timeline) && s.recorder.CatchUp(ctx) == nil && !pending(s.now()) {
				return true
			}
		}
		select {
		case <-ctx.Done():
			return false
		case <-s.log.Failed():
			return false
		case <-time.After(tick):
		}
	}
}

// isNews is false for what is frequent, and seldom changes a verdict at once.
func isNews(e recording.Event) bool { return e.Node == nil && e.Type != recording.Heartbeat }

func (s *Session) now() *judge.Judgement {
	return s.judge.EvaluateAt(s.log.Recording(), s.recorder.Now())
}

// Finish stops recording and judges what was written. caughtUp is what Follow
// returned. If the recording could not be written whole, there is an error, and
// also a judgement of as much as there is, if that is anything.
func (s *Session) Finish(end recording.End, caughtUp bool) (*judge.Judgement, error) {
	s.recorder.Stop(end, caughtUp)
	rec, err := s.log.Recording(), errors.Join(s.log.Err(), s.log.Close())
	if len(rec.Events) == 0 {
		return nil, err
	}
	return s.judge.Evaluate(rec), err
}

// Abandon closes a session that never started, and leaves the folder as it was.
func (s *Session) Abandon() error { return s.log.Close() }
