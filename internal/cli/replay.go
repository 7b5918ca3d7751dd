package cli

import (
	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/remote"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// replayCommand is the check that gives the judgement of cmd again. It goes into
// reports, so it has nothing of run's COMMAND, kubeconfig or other flags.
func replayCommand(cmd *cobra.Command) string {
	words := []string{"upgrade-monitor", "check"}
	if cmd.Name() == "check" {
		for _, input := range cmd.Flags().Args() {
			words = append(words, remote.Name(input))
		}
	} else {
		words = append(words, "recording.jsonl")
	}
	judging := &cobra.Command{}
	var flags checkFlags
	flags.register(judging)
	flags.registerOperators(judging)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if judging.Flags().Lookup(flag.Name) != nil {
			words = append(words, flagWords(flag)...)
		}
	})
	return text.Redact(shellescape.QuoteCommand(words))
}

func flagWords(flag *pflag.Flag) []string {
	values := []string{flag.Value.String()}
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		values = list.GetSlice()
	}
	var words []string
	for _, value := range values {
		word := "--" + flag.Name
		if flag.NoOptDefVal == "" || value != flag.NoOptDefVal {
			word += "=" + remote.Name(value)
		}
		words = append(words, word)
	}
	return words
}
