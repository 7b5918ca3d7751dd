package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// stopRequest is why a run must stop now, and the signal that COMMAND gets.
type stopRequest struct {
	why      string
	signal   os.Signal
	at       time.Time
	timedOut bool
}

func (s stopRequest) Error() string { return s.why }

// StopContext ends with a stopRequest on a signal or at the timeout. Further
// signals are ignored, so that the reports get written.
func StopContext(parent context.Context, timeout time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // As it is under nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A reader that goes away, such as `| head`, must not end a recording.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	go func() {
		select {
		case s := <-signals:
			cancel(stopRequest{"got the signal \"" + s.String() + "\"", s, time.Now(), false})
		case <-expired:
			cancel(stopRequest{"the --timeout of " + text.Duration(timeout) + " is up", syscall.SIGTERM, time.Now(), true})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}
