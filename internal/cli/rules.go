package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/rules"
)

func newRulesCommand() *cobra.Command {
	var policyName string
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the rules, their limits and remedies",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			policy, err := rules.LoadPolicy(policyName)
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), rulesAsText(&policy))
			return err
		},
	}
	policyFlag(cmd, &policyName)
	return cmd
}

func rulesAsText(policy *rules.Policy) string {
	var entries []string
	for _, rule := range rules.All {
		entries = append(entries, fmt.Sprintf("%s (%s): %s\n%s%s", rule.Name, policy.Level(rule), rule.Sentence,
			wrap(rule.Describe(policy)), wrap("Remedy: "+rule.Remedy)))
	}
	return strings.Join(entries, "\n")
}

// wrap makes an indented paragraph.
func wrap(paragraph string) string {
	const indent, width = "   ", 100
	var b strings.Builder
	line := indent
	for word := range strings.FieldsSeq(paragraph) {
		if len(line)+len(word) >= width {
			b.WriteString(line + "\n")
			line = indent
		}
		line += " " + word
	}
	return b.String() + line + "\n"
}
