package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

func newLintCommand() *cobra.Command {
	var policy string
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Report every fault in files or folders of exceptions",
		Long: `Report every fault in files or folders of exceptions, or with no PATH in the built-in list.
Faults exit with 2. Warnings exit with 0: they are of entries that have expired, that another covers,
that are wide enough to hide a new bug, that misspell an operator, or that are in another operator's file.`,
		Example: "  upgrade-monitor exceptions lint exceptions",
		RunE: func(cmd *cobra.Command, paths []string) error {
			added, err := addedRuleNames(cmd, policy)
			if err != nil {
				return err
			}
			entries, err := loadEntries(exceptions.Options{Paths: paths, NoBuiltin: len(paths) > 0, Rules: added})
			if faults, ok := errors.AsType[yamlfile.Faults](err); ok {
				cmd.PrintErrf("%v\n%s\n", faults, text.Count(len(faults), "fault"))
				return ExitBadInput
			} else if err != nil {
				return err
			}
			var b strings.Builder
			warnings := entries.Warnings(time.Now())
			for _, warning := range warnings {
				fmt.Fprintln(&b, warning)
			}
			fmt.Fprintf(&b, "%s, no faults, %s\n", text.Count(len(entries), "exception"), text.Count(len(warnings), "warning"))
			_, err = io.WriteString(cmd.OutOrStdout(), b.String())
			return err
		},
	}
	policyFlag(cmd, &policy)
	return cmd
}
