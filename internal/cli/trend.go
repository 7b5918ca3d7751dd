package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend/output"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

type trendFlags struct {
	checkFlags
	reports  reportFlags
	history  historyFlag
	baseline []string
	only     []string
	by       string
}

func newTrendCommand() *cobra.Command {
	var f trendFlags
	cmd := &cobra.Command{
		Use:   "trend RUN... [--baseline RUN]...",
		Short: "Judge many runs: rates, slow operators and regressions",
		Long: `Judge many runs: how often each case fails, how long each operator takes,
and what is worse than in a baseline.

A RUN is anything that check takes, a result.json, a folder of runs, or the URL of a job's history
or of an aggregated job. A raw input is judged again, under the flags given here. What cannot be
judged is skipped, and listed with its reason.

Exit codes:
  2  bad usage, or a path that does not exist
  1  more runs fail than in the baseline, or one blocking case does; fewer upgrades finish; or an operator is slower
  3  there are too few runs to tell, those that could not be judged may hide a regression, or a rule panicked
  0  none of these`,
		Example: `  upgrade-monitor trend runs/ --by platform
  upgrade-monitor trend https://prow.ci.openshift.org/job-history/gs/BUCKET/logs/JOB --last 30
  upgrade-monitor trend tonight/ --baseline last-month/ --artifact-dir out`,
		Args: needsInput,
		RunE: f.run,
	}
	f.register(cmd)
	f.history.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.baseline, "baseline", nil,
		"a `RUN`, a folder of runs or a quoted pattern to compare with (repeatable)")
	flags.StringArrayVar(&f.only, "operator", nil, "count only this `OPERATOR`'s cases and turns (repeatable)")
	choiceFlag(cmd, &f.by, "by", "also sum up each group of runs", trend.Groupings()...)
	f.reports.output = outputText
	choiceFlag(cmd, &f.reports.output, "output", "what goes to standard output", outputText, "json", "markdown", "csv")
	flags.StringVar(&f.reports.dir, "artifact-dir", "",
		"write JUnit, JSON and a page to `DIR` (default: $ARTIFACT_DIR, else only print)")
	flags.StringVar(&f.reports.suite, "suite-name", "upgrade-trend", "the `NAME` of the JUnit test suite")
	return cmd
}

func (f *trendFlags) run(cmd *cobra.Command, args []string) error {
	j, err := f.load(cmd)
	if err != nil {
		return err
	}
	summarizer := trend.Summarizer{Policy: &j.Policy}
	for _, given := range f.only {
		operator, err := vocabulary.Operator(given)
		if err != nil {
			return fmt.Errorf("--operator: %w", err)
		}
		summarizer.Operators = append(summarizer.Operators, operator)
	}
	if err := trend.CheckExist(slices.Concat(args, f.baseline)); err != nil {
		return err
	}
	dir := f.reports.artifactDir()
	if dir != "" {
		if err := report.PrepareDir(dir); err != nil {
			return err
		}
	}
	if err := f.history.expand(cmd, &args, &f.baseline); err != nil {
		return err
	}
	reader := withoutNarrowed(runReader(cmd, j), summarizer.Operators)
	runs, skipped := trend.Read(reader, trend.Inputs(args, f.baseline), summarizer.Summarize)
	if err := checkOperatorsSeen(summarizer.Operators, runs); err != nil {
		return err
	}
	r := trend.New(runs, skipped, trend.Options{Compare: len(f.baseline) > 0, By: f.by, Operators: summarizer.Operators})
	if err := onlyAggregated(r); err != nil {
		return err
	}
	if err := f.publish(cmd, dir, r); err != nil {
		return err
	}
	return ExitFor(r.Verdict, false)
}

// withoutNarrowed skips a saved result that --operator left without some of the wanted
// cases. It would count as a pass of the whole run, and hide a fuller result as its duplicate.
func withoutNarrowed(r trend.Reader, wanted []string) trend.Reader {
	load := r.Load
	r.Load = func(paths []string) (*recording.Recording, *result.Result, error) {
		rec, saved, err := load(paths)
		if err != nil || rec != nil || len(saved.Operators) == 0 {
			return rec, saved, err
		}
		lacks := func(operator string) bool { return !saved.Judges(operator) }
		if len(wanted) > 0 && !slices.ContainsFunc(wanted, lacks) {
			return nil, saved, nil
		}
		why := "it was made with --operator " + strings.Join(saved.Operators, ",") +
			"; give trend the same flag, or the run's recording"
		return nil, nil, &files.UnusableError{Name: paths[0], Why: why}
	}
	return r
}

// onlyAggregated gives the command to run instead, if all there is to judge lies behind aggregated jobs' files.
func onlyAggregated(r *trend.Report) error {
	var names, behind []string
	for _, s := range r.Skipped {
		if s.Kind == trend.Aggregated && !s.Baseline {
			names, behind = append(names, s.Input), append(behind, s.Runs...)
		}
	}
	if r.Runs > 0 || len(behind) == 0 {
		return nil
	}
	return &files.AggregatedError{Name: strings.Join(names, ", "), Runs: behind}
}

// checkOperatorsSeen keeps a misspelt --operator from passing a gate.
func checkOperatorsSeen(operators []string, runs []trend.Run) error {
	for _, operator := range operators {
		has := func(run trend.Run) bool {
			return slices.ContainsFunc(run.Kept.Cells, func(c trend.Cell) bool { return c.Case().Operator == operator })
		}
		if len(runs) > 0 && !slices.ContainsFunc(runs, has) {
			return fmt.Errorf("--operator %s: no run has that operator; leave the flag out to see which they have", operator)
		}
	}
	return nil
}

// publish writes the artifacts, if there is a folder, and then the summary.
// Neither is held up by a failure of the other.
func (f *trendFlags) publish(cmd *cobra.Command, dir string, r *trend.Report) error {
	var failed error
	if dir != "" {
		failed = output.WriteArtifacts(dir, r, f.reports.suite)
	}
	summary := map[string]func(io.Writer, *trend.Report) error{
		outputText: output.Text, "json": output.JSON, "markdown": output.Markdown, "csv": output.CSV,
	}
	if err := summary[f.reports.output](cmd.OutOrStdout(), r); err != nil && failed == nil {
		return fmt.Errorf("cannot write the summary: %w", err)
	}
	if f.reports.output == "csv" {
		cmd.PrintErr(output.SkippedText(r.Skipped)) // They have no row.
	}
	if dir != "" && failed == nil {
		cmd.PrintErrln("Artifacts are in", dir)
	}
	return failed
}
