package monitortests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// Wait returns once an upgrade has been seen and its window has closed: it is
// Completed, every unpaused pool is updated, and the policy's upgrade.settle has
// passed. Under scope "all" it needs no upgrade, and returns once no upgrade and
// no new node is settling.
//
// If the context ends first, the error wraps its cause and says what was still
// awaited. The monitor records on either way.
func (m *Monitor) Wait(ctx context.Context) error {
	return m.await(ctx, func(t *timeline.Timeline) string {
		if t.Scope == recording.ScopeAll {
			return session.AwaitQuiet(t)
		}
		return session.AwaitUpgrade(t)
	})
}

// WaitForVersion is like Wait, but returns only once the whole cluster, paused
// pools too, has settled at a version. "4.22" is any release of 4.22.
//
// Use it for an upgrade of several hops: Wait cannot tell a hop that has yet to
// begin from none.
func (m *Monitor) WaitForVersion(ctx context.Context, version string) error {
	if timeline.MajorMinor(version) == "" {
		return fmt.Errorf("%q is not a version; write one such as 4.22 or 4.22.1", version)
	}
	return m.await(ctx, func(t *timeline.Timeline) string { return session.AwaitVersion(t, strings.TrimPrefix(version, "v")) })
}

func (m *Monitor) await(ctx context.Context, pending func(*timeline.Timeline) string) error {
	m.inUse.RLock()
	defer m.inUse.RUnlock()
	if m.running.Err() != nil {
		return errStopped
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(m.running, func() { cancel(errStopped) })()

	var awaited string
	reached := m.session.Follow(ctx, func(j *judge.Judgement) bool {
		awaited = pending(j.Timeline)
		return awaited != ""
	})
	switch {
	case reached:
		return nil
	case ctx.Err() == nil:
		return errors.New("the recording can no longer be written; Stop says why")
	}
	return fmt.Errorf("waiting for %s: %w", cmp.Or(awaited, "the API server, to see what was missed"), context.Cause(ctx))
}
