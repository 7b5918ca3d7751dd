package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/live"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recorder"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// commandGrace is how long COMMAND has to exit once the run is stopping.
const commandGrace = 8 * time.Second

// monitor is the body of run.
func monitor(cmd *cobra.Command, f *runFlags, args []string) error {
	klog.SetLogger(logr.Discard()) // Failures are reported once, in our own words.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200) // The live heap is a few MB, so this costs little and halves the collections.
	}
	j, err := f.load()
	if err != nil {
		return err
	}
	goal := &goal{until: f.until, startTimeout: f.startTimeout}
	if len(args) > 0 {
		if goal.command, err = newCommand(args); err != nil {
			return err
		}
	}
	ctx, release := stopContext(cmd.Context(), f.timeout)
	defer release()

	dir := cmp.Or(f.reports.artifactDir(), time.Now().UTC().Format("upgrade-monitor-20060102-150405"))
	s, err := session.Open(session.Options{
		Recorder: recorder.Options{Config: session.Kubeconfig(f.kubeconfig, f.context), NoPods: f.noPods},
		Judge:    j,
		Dir:      dir,
		Resume:   f.resume,
	})
	if err != nil {
		return err
	}
	view := live.New(cmd.ErrOrStderr())
	err = s.Start(ctx, f.waitForCluster, func(err error) { view.Await("the cluster: " + text.Redact(err.Error())) })
	if err != nil && ctx.Err() == nil {
		err = errors.Join(err, s.Abandon())
		if f.reports.artifactDir() == "" {
			_ = os.Remove(dir) // Only if it is empty.
		}
		return err
	}

	var reached bool
	var tellFailure sync.Once
	var failed error
	if err == nil {
		failed = touch(f.readyFile)
	}
	if err == nil && failed == nil {
		view.Say("recording to " + filepath.Join(dir, recording.FileName))
		if goal.command != nil {
			stdout := cmd.OutOrStdout()
			if f.reports.output != outputText {
				stdout = cmd.ErrOrStderr() // A script is reading standard output.
			}
			goal.command.start(stdout, cmd.ErrOrStderr())
		}
		reached = s.Follow(ctx, func(j *judge.Judgement) bool {
			awaited := goal.awaited(j.Timeline)
			if failure := goal.command.failure(); failure != "" {
				tellFailure.Do(func() { view.Say("COMMAND failed: " + failure) })
			}
			// COMMAND writes to the terminal too, and may be asking for a password.
			view.SetPanel(goal.command == nil || goal.command.exited())
			view.Show(j, awaited)
			return awaited != ""
		})
	}

	// Only a failure of COMMAND's own counts, not its being stopped by us.
	end := recording.End{Reason: "an error", CommandFailure: goal.command.failure()}
	passOn := os.Signal(syscall.SIGTERM)
	if stop, ok := errors.AsType[stopRequest](context.Cause(ctx)); ok {
		end.Reason, passOn = stop.why, stop.signal
	} else if reached {
		end.Reason = goal.reached
	}
	goal.command.signal(passOn)
	defer goal.command.reap(time.Now().Add(commandGrace))
	view.SetPanel(false)
	view.Say("stopping: " + end.Reason)

	judgement, err := s.Finish(end, reached)
	if failed = cmp.Or(err, failed); judgement == nil {
		return failed
	}
	view.Show(judgement, "")
	if failed = cmp.Or(failed, f.reports.publish(cmd, dir, judgement)); failed != nil {
		return failed
	}
	return exitFor(judgement.Verdict, end.CommandFailure != "")
}

// stopRequest is why a run must stop now, and the signal that COMMAND gets.
type stopRequest struct {
	why    string
	signal os.Signal
}

func (s stopRequest) Error() string { return s.why }

// stopContext ends with a stopRequest on a signal or at the timeout. Further
// signals are ignored, so that the reports get written.
func stopContext(parent context.Context, timeout time.Duration) (context.Context, func()) {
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
			cancel(stopRequest{"got the signal \"" + s.String() + "\"", s})
		case <-expired:
			cancel(stopRequest{"the --timeout of " + text.Duration(timeout) + " is up", syscall.SIGTERM})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}

func touch(path string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644) // Empty, and for other users' scripts to see.
	if err == nil {
		err = errors.Join(file.Close(), os.Chtimes(path, time.Now(), time.Now()))
	}
	if err != nil {
		return fmt.Errorf("cannot touch the --ready-file: %w", err)
	}
	return nil
}
