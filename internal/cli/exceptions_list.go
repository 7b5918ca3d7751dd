package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
)

// entryFilter picks entries. An empty field picks all.
type entryFilter struct{ operator, rule, release string }

func (f *entryFilter) register(cmd *cobra.Command) {
	// The name is checked later, when the policy's own rules are known.
	anyRule := func(s string) (string, error) { return s, nil }
	choice{value: &f.operator, parse: vocabulary.Operator}.register(cmd, "operator",
		"only the entries for this `OPERATOR`")
	choice{&f.rule, vocabulary.RuleNames(), anyRule}.register(cmd, "rule", "only the entries for this `RULE`")
	choice{value: &f.release, parse: parseRelease}.register(cmd, "release",
		"only the entries that apply to this `RELEASE`, such as 4.21")
}

func (f *entryFilter) rejects(e exceptionlist.Entry) bool {
	return (f.operator != "" && e.Operator != f.operator) ||
		(f.rule != "" && e.Rule != f.rule) ||
		(f.release != "" && len(e.Releases) > 0 && !e.Releases.Contains(f.release))
}

func newListCommand() *cobra.Command {
	var (
		opts   exceptions.Options
		filter entryFilter
		policy string
	)
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the exceptions",
		Example: "  upgrade-monitor exceptions list --operator etcd --release 4.21",
		Args:    cobra.NoArgs,
	}
	exceptionFlags(cmd, &opts)
	policyFlag(cmd, &policy)
	filter.register(cmd)
	wantsJSON := tableOrJSON(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var err error
		opts.Rules, err = addedRuleNames(cmd, policy)
		if err == nil && filter.rule != "" {
			filter.rule, err = vocabulary.OneOf("rule", filter.rule, vocabulary.RuleNames(opts.Rules...))
		}
		if err != nil {
			return err
		}
		entries, err := loadEntries(opts)
		if err != nil {
			return err
		}
		picked := slices.DeleteFunc(slices.Clone(entries), filter.rejects)
		if wantsJSON() {
			return printJSON(cmd.OutOrStdout(), picked.Document())
		}
		if len(picked) == 0 {
			cmd.PrintErrf("No match among %s.\n", text.Count(len(entries), "exception"))
			return nil
		}
		_, err = io.WriteString(cmd.OutOrStdout(), entriesAsTable(picked.Document()))
		return err
	}
	return cmd
}

func entriesAsTable(document exceptionlist.Document) string {
	// The reasons come last, as some entries have a great many.
	rows := [][]string{{"ID", "RULE", "OPERATOR", "RELEASES", "BUG", "COVERS"}}
	for _, e := range document.Exceptions {
		releases := cmp.Or(strings.Join(e.Releases, " or "), "all")
		rows = append(rows, []string{e.ID, e.Rule, e.Operator, releases, cmp.Or(e.Bug, "by design"), e.Covers()})
	}
	return asTable(rows)
}
