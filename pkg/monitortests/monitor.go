package monitortests

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/upgrade-conformance/upgrade-monitor/internal/events"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Monitor records a cluster from [Start] until [Monitor.Stop]. It only lists and
// watches. Goroutines may share it.
type Monitor struct {
	opts    Options
	session *session.Session
	events  *events.Stream
	// panicked keeps OnEvent's first panic for Stop, since it must not end the recording.
	panicked chan error
	// scratch holds the recording if there is no artifact folder.
	scratch string

	// Stop ends running, and then takes inUse from the waits that this ended.
	running context.Context
	halt    context.CancelCauseFunc
	inUse   sync.RWMutex

	once   sync.Once
	result *result.Result
	err    error
}

var errStopped = errors.New("the monitor was stopped")

// Start returns once the cluster's present state is recorded, so that an upgrade
// begun afterwards is seen whole. A nil config follows kubectl's loading rules,
// in-cluster too. The context bounds only the start: call Stop to end the monitor.
func Start(ctx context.Context, config *rest.Config, opts Options) (*Monitor, error) {
	j, err := opts.judge()
	if err != nil {
		return nil, err
	}
	m := &Monitor{opts: opts, panicked: make(chan error, 1)}
	dir := opts.ArtifactDir
	if dir == "" {
		m.scratch, err = os.MkdirTemp("", "upgrade-monitor-")
		if err != nil {
			return nil, fmt.Errorf("cannot make a folder for the recording: %w; set ArtifactDir", err)
		}
		dir = m.scratch
	} else if err := report.PrepareDir(dir); err != nil {
		return nil, err
	}
	m.session, err = session.Open(session.Options{
		Recorder: cluster.Options{Config: loader(config)},
		Judge:    j,
		Dir:      dir,
		Reports:  report.Paths(dir),
		Probes:   opts.Probes,
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(m.scratch))
	}
	if err := m.session.Start(ctx, 0, func(error) {}); err != nil {
		return nil, errors.Join(err, m.session.Abandon(), os.RemoveAll(m.scratch))
	}
	m.running, m.halt = context.WithCancelCause(context.WithoutCancel(ctx))
	if m.events = m.stream(); opts.OnEvent != nil {
		m.observe()
	}
	return m, nil
}

func loader(config *rest.Config) func() (*rest.Config, error) {
	if config == nil {
		return session.Kubeconfig("", "")
	}
	// The recorder reads it again later, when the caller may have changed its own.
	config = rest.CopyConfig(config)
	return func() (*rest.Config, error) { return config, nil }
}

// Stop lists the cluster once more, judges all that was seen, and writes the
// reports. Stopping before the upgrade has finished makes the verdict
// inconclusive at best. Later calls return what the first did.
//
// If a file could not be written, or OnEvent panicked, it returns the error, and
// also the result of as much as was recorded.
func (m *Monitor) Stop() (*result.Result, error) {
	m.once.Do(func() {
		m.halt(errStopped)
		m.events.Hurry()
		m.inUse.Lock()
		defer m.inUse.Unlock()
		judgement, err := m.session.Finish(recording.End{Reason: errStopped.Error()}, false)
		if judgement != nil {
			m.events.Conclude(judgement)
			m.result, err = judgement.Result, errors.Join(err, m.opts.writeReports(judgement))
		}
		m.events.Finish(judgement, errStopped.Error())
		if len(m.panicked) > 0 {
			err = errors.Join(err, <-m.panicked)
		}
		m.err = errors.Join(err, os.RemoveAll(m.scratch))
	})
	return m.result, m.err
}
