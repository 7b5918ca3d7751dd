package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func newExceptionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "exceptions",
		Short: "Lint, list, suggest, compare and audit exceptions",
		RunE:  needsSubcommand,
	}
	cmd.AddCommand(newLintCommand(), newListCommand(), newSuggestCommand(), newDiffCommand(), newAuditCommand())
	return cmd
}

func loadEntries(opts exceptions.Options) (exceptionlist.List, error) {
	if opts.NoBuiltin {
		return exceptionlist.LoadFor(opts.Rules, opts.Paths...)
	}
	return exceptionlist.LoadWithBuiltin(exceptions.Builtin(), opts.Rules, opts.Paths...)
}

// addedRuleNames names the rules that entries may excuse besides the built-in ones.
func addedRuleNames(cmd *cobra.Command, policyName string) ([]string, error) {
	policy, err := rules.LoadPolicy(policyName, addedRules(cmd)...)
	if err != nil {
		return nil, err
	}
	return judge.AddedRules(&policy), nil
}

// loadApart returns check's judge with no exceptions, and their entries for the
// caller to apply. Each file is read once, as a pipe has to be.
func loadApart(cmd *cobra.Command, flags checkFlags) (*judge.Judge, exceptionlist.List, error) {
	opts := flags.exceptions
	flags.exceptions = exceptions.Options{NoBuiltin: true}
	j, err := flags.load(cmd)
	if err != nil {
		return nil, nil, err
	}
	opts.Rules = judge.AddedRules(&j.Policy)
	entries, err := loadEntries(opts)
	return j, entries, err
}

func noRunJudged(skipped []trend.Skipped) error {
	return fmt.Errorf("no run could be judged, of %s; %s: %s",
		text.Count(len(skipped), "input"), skipped[0].Input, skipped[0].Why)
}

// ignoreReportFlags lets a command take check's command line as it stands.
func ignoreReportFlags(cmd *cobra.Command) {
	new(reportFlags).register(cmd, "")
	jobFlags(cmd, new(recording.Job))
	for _, name := range []string{"artifact-dir", "junit-excused", "suite-name", "run-name", "run-url"} {
		cmd.Flags().Lookup(name).Usage = "accepted as for check, and ignored: no file is written"
	}
}
