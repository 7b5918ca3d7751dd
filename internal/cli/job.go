package cli

import (
	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// jobFlags adds the flags that say what people know a run by.
func jobFlags(cmd *cobra.Command, job *recording.Job) {
	const otherwise = " (default: the CI job's)"
	cmd.Flags().StringVar(&job.Name, "run-name", "", "the run's `NAME` in reports"+otherwise)
	cmd.Flags().StringVar(&job.URL, "run-url", "", "the `URL` that reports lead to for the run"+otherwise)
}
