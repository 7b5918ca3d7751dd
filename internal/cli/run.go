package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// defaultStartTimeout leaves room for `rosa upgrade cluster`, which schedules the
// upgrade for ten minutes later, and for the release to be loaded after that.
const defaultStartTimeout = 30 * time.Minute

type runFlags struct {
	judgeFlags
	reports        reportFlags
	connection     connectionFlags
	until          string
	job            recording.Job
	readyFile      string
	resume, noPods bool
	onEvent        string
	probes         []string
	deadline       func(began time.Time) time.Time

	waitForCluster, timeout, startTimeout time.Duration
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] [-- COMMAND...]",
		Short: "Watch a cluster, then judge",
		Long: `Watch a cluster until its upgrade is over, then judge what was recorded. It only lists and watches.
It records on, for an hour at most, while a finding could still be excused or a new operator or node is starting.

COMMAND starts once recording has, and gets SIGINT and SIGTERM. Either signal stops the run,
which still judges what was seen and writes every report.`,
		Example: `  upgrade-monitor run -- oc adm upgrade --to 4.21.1
  upgrade-monitor run --until 4.22 --artifact-dir eus-upgrade
  upgrade-monitor run --probe shop=https://shop.example.com/ --deadline 06:00 --on-event ./notify.sh
  upgrade-monitor run --scope all --timeout 1h
  upgrade-monitor run --scope all --operator dns --until command --require scale-up -- ./scale.sh`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return fmt.Errorf("unexpected argument %q: "+
					"put COMMAND after --, or judge files with `upgrade-monitor check`", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.validate(args); err != nil {
				return err
			}
			return monitor(cmd, &f, args)
		},
	}
	f.register(cmd)
	f.registerOperators(cmd)
	f.reports.register(cmd, "a new timestamped folder")
	f.reports.registerOutput(cmd)
	jobFlags(cmd, &f.job)
	f.connection.register(cmd)
	flags := cmd.Flags()
	flags.DurationVar(&f.waitForCluster, "wait-for-cluster", 0,
		"wait this long for the kubeconfig and the cluster to appear")
	choice{&f.until, untilWords, parseUntil}.register(cmd, "until",
		"`upgrade|command|signal|VERSION`: stop when the current or next upgrade window closes (the default), "+
			"once COMMAND has exited and new nodes have settled, "+
			"on a signal (the default with --scope all), or once every pool is at VERSION")
	flags.DurationVar(&f.timeout, "timeout", 0, "stop and judge after this long")
	flags.DurationVar(&f.startTimeout, "start-timeout", defaultStartTimeout,
		"how long to wait for an upgrade once COMMAND has succeeded")
	flags.StringVar(&f.readyFile, "ready-file", "", "touch `PATH` once the initial state is on disk")
	flags.BoolVar(&f.resume, "resume", false, "continue the recording in the artifact folder, if there is one")
	flags.BoolVar(&f.noPods, "no-pods", false, "do not watch the pods in the operators' namespaces")
	flags.StringVar(&f.onEvent, "on-event", "", "run this shell `COMMAND` for each event, with its JSON on standard input")
	flags.StringArrayVar(&f.probes, "probe", nil,
		"`NAME=URL` to ask once a second whether it is up, or api for the API server (repeatable)")
	flags.Func("deadline", "give a late event once the estimated finish is past this `TIME`, or this long after the start",
		func(value string) (err error) {
			f.deadline, err = parseDeadline(value, time.Local)
			return err
		})
	return cmd
}

var untilWords = []string{session.UntilUpgrade, session.UntilCommand, session.UntilSignal}

func parseUntil(s string) (string, error) {
	if !slices.Contains(untilWords, s) && sight.MajorMinor(s) == "" {
		return "", errors.New("write upgrade, command, signal, or a version such as 4.22.1")
	}
	return strings.TrimPrefix(s, "v"), nil
}

func (f *runFlags) validate(command []string) error {
	if f.until == session.UntilCommand && len(command) == 0 {
		return errors.New("--until command needs a COMMAND: put one after --")
	}
	if min(f.waitForCluster, f.timeout, f.startTimeout) < 0 {
		return errors.New("--wait-for-cluster, --timeout and --start-timeout cannot be negative")
	}
	if f.resume && f.reports.artifactDir() == "" {
		return errors.New("--resume needs --artifact-dir, to find the recording")
	}
	return nil
}
