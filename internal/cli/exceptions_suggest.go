package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"gopkg.in/yaml.v3"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist/suggest"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

func newSuggestCommand() *cobra.Command {
	var (
		flags   checkFlags
		history historyFlag
		bug     string
	)
	cmd := &cobra.Command{
		Use:   "suggest INPUT... --bug URL",
		Short: "Print the entries that would excuse the blocking failures of some runs",
		Long: `Print the entries that would excuse the blocking failures, as narrow as the evidence allows.
Give it the inputs and flags that check had, or many runs of one bug, as for trend.
Standard output is YAML alone, and no file is written.`,
		Example: "  upgrade-monitor exceptions suggest recording.jsonl --bug https://issues.redhat.com/browse/OCPBUGS-25739",
		Args:    needsInput,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			if !cmd.Flags().Changed("bug") {
				return errors.New("no --bug: give the URL of the bug that the entries are to cite")
			}
			bug, err := exceptionlist.ParseBug(bug)
			if err != nil {
				return fmt.Errorf("--bug: %w", err)
			}
			if err := history.expand(cmd, &inputs); err != nil {
				return err
			}
			return runSuggest(cmd, &flags, inputs, bug)
		},
	}
	flags.register(cmd)
	flags.registerOperators(cmd)
	history.register(cmd)
	ignoreReportFlags(cmd)
	cmd.Flags().StringVar(&bug, "bug", "", "the `URL` of the bug that the entries cite (required)")
	return cmd
}

func runSuggest(cmd *cobra.Command, flags *checkFlags, inputs []string, bug string) error {
	j, entries, err := loadApart(cmd, *flags)
	if err != nil {
		return err
	}
	// The drafts may join the built-in list even if this run is judged without it.
	builtin, err := loadEntries(exceptions.Options{})
	if err != nil {
		return err
	}
	runs, err := oneOrManyRuns(cmd, j, inputs)
	if err != nil {
		return err
	}
	for _, r := range runs {
		// A saved result was not judged with today's --operator.
		j.Narrow(r)
		entries.Apply(r)
	}
	drafts, remarks := suggest.Draft(runs, suggest.Options{Bug: bug, Loaded: entries, Reserved: builtin})
	if err := printDrafts(cmd.OutOrStdout(), drafts); err != nil {
		return err
	}
	for _, remark := range remarks {
		cmd.PrintErrln(text.Printable(remark))
	}
	return nil
}

func printDrafts(w io.Writer, drafts exceptionlist.Document) error {
	var document yaml.Node
	if err := document.Encode(drafts); err != nil {
		return err
	}
	quoteUnprintable(&document)
	var b strings.Builder
	b.WriteString("---\n") // As a document of their own, they can be appended to any list file.
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&document), encoder.Close()); err != nil {
		return err
	}
	_, err := io.WriteString(w, text.Printable(b.String()))
	return err
}

// quoteUnprintable asks for double quotes, within which YAML reads Printable's escapes back.
func quoteUnprintable(node *yaml.Node) {
	if text.Printable(node.Value) != node.Value {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteUnprintable(child)
	}
}
