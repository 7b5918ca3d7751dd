package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist/audit"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

func newAuditCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "audit RUN...",
		Short: "Show how often each entry matched, and which to remove or tighten",
		Long: `Show in how many of the runs in its scope each entry matched, and propose entries to remove or tighten.
Each RUN is a file or folder that holds one run. Proposals do not change the exit code.`,
		Example: "  upgrade-monitor exceptions audit runs/*/recording.jsonl",
		Args:    needsInput,
	}
	flags.register(cmd)
	ignoreReportFlags(cmd)
	wantsJSON := tableOrJSON(cmd)
	cmd.RunE = func(cmd *cobra.Command, runs []string) error {
		j, entries, err := loadApart(cmd, flags)
		if err != nil {
			return err
		}
		tally := audit.New(entries)
		for _, run := range runs {
			// Passing over a bad run could hide the one match that keeps an entry.
			rec, err := files.Load([]string{run}, cmd.InOrStdin())
			if err != nil {
				return err
			}
			r := j.Evaluate(rec).Result
			entries.Apply(r)
			tally.Add(run, r)
		}
		if wantsJSON() {
			return printJSON(cmd.OutOrStdout(), tally.Report())
		}
		_, err = io.WriteString(cmd.OutOrStdout(), auditAsText(tally.Report()))
		return err
	}
	return cmd
}

func auditAsText(report audit.Report) string {
	rows := [][]string{{"ID", "MATCHED", "LAST MATCH", "LONGEST"}}
	var proposals strings.Builder
	var matched, unjudged int
	for _, e := range report.Entries {
		row := []string{e.ID, fmt.Sprintf("%d of %d", e.RunsMatched, e.RunsInScope), "", ""}
		switch {
		case e.RunsInScope == 0:
			unjudged++
			row[1] = "no run in scope"
		case e.Matches != nil:
			matched++
			row[2], row[3] = e.LastMatch.Format(time.DateOnly)+" "+text.Clock(e.LastMatch), text.Duration(e.Longest)
		}
		rows = append(rows, row)
		for _, proposal := range e.Proposals {
			fmt.Fprintf(&proposals, "  %s %s (%s): %s\n", proposal.Action, e.ID, e.Source, proposal.Detail)
		}
	}
	s := asTable(rows)
	if proposals.Len() > 0 {
		s += "\nProposals\n" + proposals.String()
	}
	return s + fmt.Sprintf("\n%s against %s: %d matched, %d did not, %d had no run in scope\n",
		text.Count(len(report.Entries), "exception"), text.Count(report.Runs, "run"), matched, len(report.Entries)-matched-unjudged, unjudged)
}
