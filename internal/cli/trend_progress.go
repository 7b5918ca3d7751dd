package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/terminal"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// progressEvery is how often progress is shown, and so how long work takes before it is.
const progressEvery = 200 * time.Millisecond

// runReader reads many runs, and shows its progress if there is a terminal.
func runReader(cmd *cobra.Command, j *judge.Judge) trend.Reader {
	r := trend.Reader{Judge: j, Stdin: cmd.InOrStdin()}
	if _, _, isTerminal := terminal.Size(cmd.ErrOrStderr()); isTerminal {
		r.Progress = progressLine(cmd.ErrOrStderr())
	}
	return r
}

// progressLine keeps one line up to date, and erases it at the end.
func progressLine(w io.Writer) func(done, all int) {
	const erase = "\r\x1b[K"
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
