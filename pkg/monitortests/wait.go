package monitortests

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// Wait returns once an upgrade has been seen and its window has closed: it is
// Completed, every unpaused pool is updated, and the policy's upgrade.settle has
// passed. Under scope "all" it needs no upgrade, and returns once no upgrade and
// no new node is settling.
//
// It then waits on, for an hour at most, while a finding could still be excused,
// a new operator is starting or a new node is joining.
//
// If the context ends first, the error wraps its cause and says what was still
// awaited. The monitor records on either way.
func (m *Monitor) Wait(ctx context.Context) error {
	return m.await(ctx, session.UntilQuiet)
}

// WaitForVersion is like Wait, but returns only once the whole cluster, paused
// pools too, has settled at a version. "4.22" is any release of 4.22.
//
// Use it for an upgrade of several hops: Wait cannot tell a hop that has yet to
// begin from none.
func (m *Monitor) WaitForVersion(ctx context.Context, version string) error {
	if sight.MajorMinor(version) == "" {
		return fmt.Errorf("%q is not a version; write one such as 4.22 or 4.22.1", version)
	}
	return m.await(ctx, strings.TrimPrefix(version, "v"))
}

func (m *Monitor) await(ctx context.Context, until string) error {
	m.inUse.RLock()
	defer m.inUse.RUnlock()
	if m.running.Err() != nil {
		return errStopped
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(m.running, func() { cancel(errStopped) })()

	_, err := m.session.Follow(ctx, session.Goal{Until: until}, func(*judge.Judgement, string) {})
	if errors.Is(err, session.ErrUnwritable) {
		return fmt.Errorf("%w; Stop says why", err)
	}
	return err
}
