package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli/live"
	"github.com/upgrade-conformance/upgrade-monitor/internal/events"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// commandGrace is how long COMMAND has to exit once the run is stopping.
const commandGrace = 8 * time.Second

// monitor is the body of run.
func monitor(cmd *cobra.Command, f *runFlags, args []string) error {
	klog.SetLogger(logr.Discard()) // Failures are reported once, in our own words.
	runPace.apply()
	j, err := f.load()
	if err != nil {
		return err
	}
	goal := session.Goal{Until: f.until, StartTimeout: f.startTimeout}
	var child *command
	if len(args) > 0 {
		child, err = newCommand(args)
		if err != nil {
			return err
		}
		goal.Command = child
	}
	ctx, release := StopContext(cmd.Context(), f.timeout)
	defer release()

	dir := cmp.Or(f.reports.artifactDir(), time.Now().UTC().Format("upgrade-monitor-20060102-150405"))
	if err := report.PrepareDir(dir); err != nil {
		return err
	}
	recorder := f.connection.options()
	recorder.NoPods = f.noPods
	s, err := session.Open(session.Options{
		Recorder: recorder,
		Judge:    j,
		Dir:      dir,
		Reports:  report.Paths(dir),
		Resume:   f.resume,
		Job:      f.job,
		Probes:   f.probes,
	})
	if err != nil {
		return err
	}
	view := live.New(cmd.ErrOrStderr())
	err = s.Start(ctx, f.waitForCluster, func(err error) { view.Await("the cluster: " + text.Redact(err.Error())) })
	// A signal gets its reports even so. Running out of time without a cluster is an error.
	if stop, stopped := errors.AsType[stopRequest](context.Cause(ctx)); err != nil && (!stopped || stop.timedOut) {
		err = errors.Join(err, s.Abandon())
		if f.reports.artifactDir() == "" {
			_ = os.Remove(dir) // Only if it is empty.
		}
		return err
	}

	stream := events.Open(events.Options{
		Dir: dir, Resumed: s.Resumed(), Deadline: f.deadline, Hook: shellHook(f.onEvent, view.Say),
		Warn: func(message string) { view.Say("warning: " + message) },
	})
	defer context.AfterFunc(ctx, stream.Hurry)()

	var reached session.Stop
	var failed error
	if err == nil {
		failed = touch(f.readyFile)
	}
	if err == nil && failed == nil {
		view.Say("recording to " + filepath.Join(dir, recording.FileName))
		if child != nil {
			view.Tell(stream.Preflight(s.Preflight(ctx)))
		}
		if child != nil && ctx.Err() == nil {
			stdout := cmd.OutOrStdout()
			if f.reports.output != outputText {
				stdout = cmd.ErrOrStderr() // A script is reading standard output.
			}
			child.start(stdout, cmd.ErrOrStderr())
		}
		reached = follow(ctx, s, goal, stream, view)
	}

	end := recording.End{Reason: cmp.Or(reached.Reason, "an error"), CommandFailure: child.Failure()}
	passOn := os.Signal(syscall.SIGTERM)
	if stop, ok := errors.AsType[stopRequest](context.Cause(ctx)); ok {
		end.Reason, end.CommandFailure, passOn = stop.why, child.failureBefore(stop.at), stop.signal
	}
	child.signal(passOn)
	defer child.reap(time.Now().Add(commandGrace))
	view.Say("stopping: " + end.Reason)

	judgement, err := s.Finish(end, reached.CaughtUp)
	failed = cmp.Or(err, failed)
	if judgement != nil {
		view.Tell(stream.Conclude(judgement))
		failed = cmp.Or(failed, f.reports.publish(cmd, dir, judgement))
	}
	if failed != nil || judgement == nil {
		stream.Finish(judgement, fmt.Sprint("error: ", failed))
		return failed
	}
	stream.Finish(judgement, end.Reason)
	return ExitFor(judgement.Verdict, end.CommandFailure != "")
}

// follow shows the run until it may stop. The result is zero if ctx ended or the
// recording failed first.
func follow(
	ctx context.Context, s *session.Session, goal session.Goal, stream *events.Stream, view *live.View,
) session.Stop {
	defer view.SetPanel(false)
	var tellFailure, warn sync.Once
	// The context's cause, or else Finish, says more than this error would.
	stop, _ := s.Follow(ctx, goal, func(j *judge.Judgement, awaited string) {
		if goal.Command != nil && goal.Command.Failure() != "" {
			tellFailure.Do(func() { view.Say("COMMAND failed: " + goal.Command.Failure()) })
		}
		if j.Err != nil {
			warn.Do(func() {
				view.Say("warning: " + j.Err.Error() + "; recording goes on, and exits with 2 if that stays so")
			})
		}
		// COMMAND writes to the terminal too, and may be asking for a password.
		view.SetPanel(goal.Command == nil || goal.Command.Exited())
		view.Show(j, stream.Observe(j), awaited)
	})
	return stop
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
