package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"k8s.io/client-go/rest"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli/live"
	"github.com/upgrade-conformance/upgrade-monitor/internal/events"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	recorder "github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster"
)

// watcher records the rehearsal's cluster as run would any other.
type watcher struct {
	session *session.Session
	stream  *events.Stream
	view    *live.View
	// open says which window the latest judgement left open, or is "".
	open atomic.Value
}

func (r *rehearsal) watch(c *cluster.Cluster) (*watcher, error) {
	config := func() (*rest.Config, error) { return c.RESTConfig(c.API.URL, cluster.Admin), nil }
	s, err := session.Open(session.Options{
		Recorder: recorder.Options{Config: config},
		Judge:    r.judge,
		Dir:      r.folder.path,
		Reports:  report.Paths(r.folder.path),
	})
	if err != nil {
		return nil, err
	}
	if err := s.Start(r.signaled, 0, func(error) {}); err != nil {
		return nil, errors.Join(fmt.Errorf("starting to record: %w", err), s.Abandon())
	}
	warn := func(message string) { r.view.Say("warning: " + message) }
	return &watcher{session: s, stream: events.Open(events.Options{Dir: r.folder.path, Warn: warn}), view: r.view}, nil
}

// unsettled says which window is still open in the recording, which on a busy machine
// lags behind the script, or is "".
func (w *watcher) unsettled() string {
	if open, _ := w.open.Load().(string); open != "" {
		return "it still waits for " + open
	}
	return ""
}

// show tells of findings as they happen, until stop is called.
func (w *watcher) show(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer w.open.Store("")
		// It ends only with the context or the recording, and finish reports on the latter.
		_, _ = w.session.Follow(ctx, session.Goal{Until: session.UntilSignal}, func(j *judge.Judgement, _ string) {
			w.open.Store(session.Unsettled(j.Timeline))
			w.view.Tell(w.stream.Observe(j))
		})
	}()
	return func() {
		cancel()
		<-done
	}
}

// finish records whether the script reached its end, and judges.
func (w *watcher) finish(cutShort error) (*judge.Judgement, error) {
	end := recording.End{Reason: "the rehearsal is over"}
	if cutShort != nil {
		end = recording.End{Reason: cutShort.Error(), CutShort: true}
	}
	if s, ok := errors.AsType[setback](cutShort); ok && s.exited {
		end.CommandFailure = s.why
	}
	w.view.Say("stopping: " + end.Reason)
	judgement, err := w.session.Finish(end, false)
	if judgement != nil {
		w.view.Tell(w.stream.Conclude(judgement))
	}
	w.stream.Finish(judgement, end.Reason)
	return judgement, err
}
