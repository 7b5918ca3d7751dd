package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist/diff"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

type diffFlags struct {
	checkFlags
	history historyFlag
	output  string
}

func newDiffCommand() *cobra.Command {
	f := diffFlags{output: outputText}
	cmd := &cobra.Command{
		Use:   "diff OLD NEW [RUN...]",
		Short: "Show what a change to the list does, to its entries and to some runs",
		Long: `Show which entries were added, removed, widened, narrowed or otherwise changed, and over the runs
which findings become excused, which start to fail, and which verdicts turn.
OLD and NEW are files or folders. Each is the whole list, without the built-in one. A RUN is as for trend.
It exits with 0 whatever it finds, and with 2 if an input is bad.`,
		Example: "  upgrade-monitor exceptions diff /tmp/base/exceptions exceptions runs/ --output markdown",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 {
				return fmt.Errorf("name the old list and the new one, each a file or a folder; see `%s --help`",
					cmd.CommandPath())
			}
			return nil
		},
		RunE: f.run,
	}
	f.register(cmd)
	f.history.register(cmd)
	choiceFlag(cmd, &f.output, "output", "the format", outputText, "markdown", "json")
	for _, name := range []string{"exceptions", "no-builtin-exceptions"} {
		cmd.Flags().Lookup(name).Hidden = true
	}
	return cmd
}

func (f *diffFlags) run(cmd *cobra.Command, args []string) error {
	if len(f.exceptions.Paths) > 0 {
		return errors.New("--exceptions: OLD and NEW are each the whole list; put the entries there, and leave the flag out")
	}
	f.exceptions.NoBuiltin = true
	j, err := f.load(cmd)
	if err != nil {
		return err
	}
	before, oldErr := exceptionlist.LoadFor(judge.AddedRules(&j.Policy), args[0])
	after, newErr := exceptionlist.LoadFor(judge.AddedRules(&j.Policy), args[1])
	if err := errors.Join(oldErr, newErr); err != nil {
		return err
	}
	runs := args[2:]
	if err := trend.CheckExist(runs); err != nil {
		return err
	}
	if err := f.history.expand(cmd, &runs); err != nil {
		return err
	}
	report := diff.Run(before, after, runReader(cmd, j), trend.Inputs(runs, nil))
	if report.Runs == 0 && len(report.Skipped) > 0 {
		return noRunJudged(report.Skipped)
	}
	switch f.output {
	case "json":
		return printJSON(cmd.OutOrStdout(), report)
	case "markdown":
		return report.Markdown(cmd.OutOrStdout())
	}
	return report.Text(cmd.OutOrStdout())
}
