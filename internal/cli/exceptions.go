package cli

import (
	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
)

func newExceptionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "exceptions",
		Short: "Lint, list, suggest and audit exceptions",
		RunE:  needsSubcommand,
	}
	cmd.AddCommand(newLintCommand(), newListCommand(), newSuggestCommand(), newAuditCommand())
	return cmd
}

func entriesOf(list *exceptions.List) exceptionlist.List {
	return (*exceptionlist.Sealed)(list).Entries()
}

func loadEntries(opts exceptions.Options) (exceptionlist.List, error) {
	list, err := exceptions.Load(opts)
	if err != nil {
		return nil, err
	}
	return entriesOf(list), nil
}

// ignoreReportFlags lets a command take check's command line as it stands.
func ignoreReportFlags(cmd *cobra.Command) {
	new(reportFlags).register(cmd, "")
	for _, name := range []string{"artifact-dir", "junit-excused", "suite-name"} {
		cmd.Flags().Lookup(name).Usage = "accepted as for check, and ignored: no file is written"
	}
}
