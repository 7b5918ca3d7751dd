package monitortests

import (
	"os"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/ci"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Check judges one run from files or folders, as `upgrade-monitor check` does.
// If a rule panicked or the reports could not be written, it returns the result with the error.
func Check(opts Options, inputs ...string) (*result.Result, error) {
	j, err := opts.judge()
	if err != nil {
		return nil, err
	}
	rec, err := files.Load(inputs, os.Stdin)
	if err != nil {
		return nil, err
	}
	ci.Label(rec, recording.Job{})
	judgement := j.Evaluate(rec)
	return judgement.Result, opts.writeReports(judgement)
}
