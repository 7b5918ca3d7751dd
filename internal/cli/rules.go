package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func newRulesCommand() *cobra.Command {
	var policyName string
	output := outputText
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the rules, their limits and remedies",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			policy, err := rules.LoadPolicy(policyName, addedRules(cmd)...)
			if err != nil {
				return err
			}
			write := rulesAsText
			if output != outputText {
				write = rulesAsMarkdown
			}
			_, err = io.WriteString(cmd.OutOrStdout(), text.Printable(write(&policy)))
			return err
		},
	}
	policyFlag(cmd, &policyName)
	choiceFlag(cmd, &output, "output", "the format", outputText, "markdown")
	return cmd
}

// rulesAsMarkdown is docs/rules.md.
func rulesAsMarkdown(policy *rules.Policy) string {
	var b strings.Builder
	b.WriteString("<!-- Written by `upgrade-monitor rules --output markdown`. Run `make generate` to update it. -->\n\n" +
		"# Rules\n\n" +
		"There is one case for each rule and operator. Only blocking rules decide the verdict.\n" +
		"[Definitions](definitions.md) explains the terms, and a [policy](policy.md) changes the levels and limits.\n")
	for _, rule := range policy.Applied() {
		fmt.Fprintf(&b, "\n## %s\n\nLevel: %s. Test name: *%s*.\n\n%s\n",
			rule.Name, rule.Level, rule.Sentence, rule.Description)
		if rule.Remedy != "" {
			fmt.Fprintf(&b, "\n**Remedy.** %s\n", rule.Remedy)
		}
	}
	return b.String()
}

func rulesAsText(policy *rules.Policy) string {
	var entries []string
	for _, rule := range policy.Applied() {
		entries = append(entries, fmt.Sprintf("%s (%s): %s\n%s%s", rule.Name, rule.Level, rule.Sentence,
			wrap(rule.Description), wrap(remedy(&rule))))
	}
	return strings.Join(entries, "\n")
}

func remedy(rule *rules.Rule) string {
	if rule.Remedy == "" {
		return ""
	}
	return "Remedy: " + rule.Remedy
}

// wrap makes an indented paragraph, or nothing of no words.
func wrap(paragraph string) string {
	if paragraph == "" {
		return ""
	}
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
