package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli/live"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster"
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
		Recorder: cluster.Options{Config: session.Kubeconfig(f.kubeconfig, f.context), NoPods: f.noPods},
		Judge:    j,
		Dir:      dir,
		Resume:   f.resume,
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

	var caughtUp bool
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
		caughtUp = follow(ctx, s, goal, view)
	}

	end := recording.End{Reason: "an error", CommandFailure: goal.command.failure()}
	passOn := os.Signal(syscall.SIGTERM)
	if stop, ok := errors.AsType[stopRequest](context.Cause(ctx)); ok {
		end.Reason, end.CommandFailure, passOn = stop.why, goal.command.failureBefore(stop.at), stop.signal
	} else if caughtUp || goal.abandoned {
		end.Reason = goal.reached
	}
	goal.command.signal(passOn)
	defer goal.command.reap(time.Now().Add(commandGrace))
	view.Say("stopping: " + end.Reason)

	judgement, err := s.Finish(end, caughtUp)
	if failed = cmp.Or(err, failed); judgement == nil {
		return failed
	}
	view.Show(judgement, "")
	if failed = cmp.Or(failed, f.reports.publish(cmd, dir, judgement)); failed != nil {
		return failed
	}
	return exitFor(judgement.Verdict, end.CommandFailure != "")
}

// follow shows the run until the goal is reached or ctx ends. It reports whether
// the recording has just been brought up to date.
func follow(ctx context.Context, s *session.Session, goal *goal, view *live.View) bool {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	defer view.SetPanel(false)
	var tellFailure sync.Once
	return s.Follow(ctx, func(j *judge.Judgement) bool {
		awaited := goal.awaited(j.Timeline)
		if failure := goal.command.failure(); failure != "" {
			tellFailure.Do(func() { view.Say("COMMAND failed: " + failure) })
		}
		if goal.abandoned && session.Disconnected(j.Timeline) {
			giveUp()
		}
		// COMMAND writes to the terminal too, and may be asking for a password.
		view.SetPanel(goal.command == nil || goal.command.exited())
		view.Show(j, awaited)
		return awaited != ""
	})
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
