package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/remote"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/terminal"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// progressEvery is how often progress is shown, and so how long work takes before it is.
const progressEvery = 200 * time.Millisecond

// runReader reads many runs, and shows its progress if there is a terminal.
func runReader(cmd *cobra.Command, j *judge.Judge) trend.Reader {
	r := trend.Reader{Judge: j}
	fetching := cmd.ErrOrStderr()
	if _, _, isTerminal := terminal.Size(fetching); isTerminal {
		r.Progress = progressLine(fetching)
		fetching = overwriter{fetching}
	}
	client := remote.New(cmd.InOrStdin(), fetching)
	r.Load = func(paths []string) (*recording.Recording, *result.Result, error) {
		return client.LoadOrResult(cmd.Context(), paths)
	}
	return r
}

const erase = "\r\x1b[K"

// overwriter writes each line in place of the progress line.
type overwriter struct{ terminal io.Writer }

func (o overwriter) Write(line []byte) (int, error) {
	_, err := fmt.Fprintf(o.terminal, "%s%s", erase, line)
	return len(line), err
}

// progressLine keeps one line up to date, and erases it at the end.
func progressLine(w io.Writer) func(done, all int) {
	shown := time.Now()
	return func(done, all int) {
		if done == all {
			fmt.Fprint(w, erase)
		} else if time.Since(shown) >= progressEvery {
			shown = time.Now()
			fmt.Fprintf(w, "%sJudged %d of %d runs", erase, done, all)
		}
	}
}
