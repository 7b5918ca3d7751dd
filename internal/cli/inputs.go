package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/remote"
)

// defaultLast is as many runs as a page of a job's history shows.
const defaultLast = 20

// loader reads paths and URLs, and says on standard error what it fetches.
func loader(cmd *cobra.Command) *remote.Client {
	return remote.New(cmd.InOrStdin(), cmd.ErrOrStderr())
}

// historyFlag says how much of a job's history is read.
type historyFlag struct{ last int }

func (f *historyFlag) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.last, "last", defaultLast, "read the last `N` finished runs of each job whose history is given")
}

// expand replaces each job's history, in each list of inputs, with the URLs of its runs.
func (f *historyFlag) expand(cmd *cobra.Command, lists ...*[]string) error {
	if f.last < 1 {
		return fmt.Errorf("--last %d: give a number of runs from 1 up", f.last)
	}
	hasHistory := func(list *[]string) bool { return slices.ContainsFunc(*list, remote.IsHistory) }
	if cmd.Flags().Changed("last") && !slices.ContainsFunc(lists, hasHistory) {
		return errors.New("--last is for a job's history, and none was given; " +
			"add one like https://HOST/job-history/gs/BUCKET/logs/JOB, or leave the flag out")
	}
	for _, list := range lists {
		var expanded []string
		for _, input := range *list {
			runs := []string{input}
			if remote.IsHistory(input) {
				var err error
				runs, err = loader(cmd).History(cmd.Context(), input, f.last)
				if err != nil {
					return err
				}
			}
			expanded = append(expanded, runs...)
		}
		*list = expanded
	}
	return nil
}
