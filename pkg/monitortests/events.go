package monitortests

import (
	"context"
	"fmt"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/events"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// stream returns the monitor's events. With no OnEvent they go nowhere.
func (m *Monitor) stream() *events.Stream {
	o := &m.opts
	if o.OnEvent == nil {
		return events.Open(events.Options{})
	}
	opts := events.Options{Dir: o.ArtifactDir, Hook: func(ctx context.Context, e result.Event) error {
		defer func() {
			if cause := recover(); cause != nil {
				select {
				case m.panicked <- fmt.Errorf("OnEvent panicked on the %s event: %v", e.Type, cause):
				default:
				}
			}
		}()
		o.OnEvent(ctx, e)
		return nil
	}}
	if !o.Deadline.IsZero() {
		opts.Deadline = func(time.Time) time.Time { return o.Deadline }
	}
	return events.Open(opts)
}

// observe judges the recording as it grows, whether or not anyone waits, until Stop.
func (m *Monitor) observe() {
	m.inUse.RLock()
	go func() {
		defer m.inUse.RUnlock()
		tell := func(j *judge.Judgement, _ string) { m.events.Observe(j) }
		_, _ = m.session.Follow(m.running, session.Goal{Until: session.UntilSignal}, tell) // Stop says what failed.
	}()
}
