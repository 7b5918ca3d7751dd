package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist/audit"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend/output"
)

func newAuditCommand() *cobra.Command {
	var flags checkFlags
	var history historyFlag
	cmd := &cobra.Command{
		Use:   "audit RUN...",
		Short: "Show how often each entry matched, and which to remove or tighten",
		Long: `Show in how many of the runs in its scope each entry matched, and propose entries to remove or tighten.
A RUN is as for trend: what check takes, a result.json, a folder of runs, or a job's history.
A proposal is made only where enough runs support it, and does not change the exit code.`,
		Example: "  upgrade-monitor exceptions audit runs/",
		Args:    needsInput,
	}
	flags.register(cmd)
	history.register(cmd)
	ignoreReportFlags(cmd)
	wantsJSON := tableOrJSON(cmd)
	cmd.RunE = func(cmd *cobra.Command, runs []string) error {
		j, entries, err := loadApart(cmd, flags)
		if err != nil {
			return err
		}
		if err := history.expand(cmd, &runs); err != nil {
			return err
		}
		report := audit.Run(entries, runReader(cmd, j), trend.Inputs(runs, nil))
		if report.Runs == 0 {
			return noRunJudged(report.Skipped)
		}
		if wantsJSON() {
			return printJSON(cmd.OutOrStdout(), report)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), auditAsText(report))
		return err
	}
	return cmd
}

// auditAsText leads with the proposals, and has a row only for an entry that matched.
func auditAsText(report audit.Report) string {
	rows := [][]string{{"ID", "MATCHED", "LAST MATCH", "LONGEST"}}
	var proposals strings.Builder
	var unjudged, withheld int
	for _, e := range report.Entries {
		if e.RunsInScope == 0 {
			unjudged++
		} else if e.Matches != nil {
			rows = append(rows, []string{
				e.ID, fmt.Sprintf("%d of %d", e.RunsMatched, e.RunsInScope),
				e.LastMatch.Format(time.DateOnly) + " " + text.Clock(e.LastMatch), text.Duration(e.Longest),
			})
		}
		withheld += len(e.Withheld)
		for _, proposal := range e.Proposals {
			fmt.Fprintf(&proposals, "  %s %s (%s): %s\n", proposal.Action, e.ID, e.Source, proposal.Detail)
		}
	}
	s := "No proposals.\n"
	if proposals.Len() > 0 {
		s = "Proposals\n" + proposals.String()
	}
	if withheld > 0 {
		s += "Withheld for too few runs: " + text.Count(withheld, "proposal") +
			". --output json says how many more each would take.\n"
	}
	matched := len(rows) - 1
	if matched > 0 {
		s += "\n" + asTable(rows)
	}
	s += output.SkippedText(report.Skipped)
	return s + fmt.Sprintf("\n%s against %s: %d matched, %d did not, %d had no run in scope\n",
		text.Count(len(report.Entries), "exception"), text.Count(report.Runs, "run"), matched,
		len(report.Entries)-matched-unjudged, unjudged)
}
