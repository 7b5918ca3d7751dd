package monitortests

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/remote"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Check is [CheckContext] with a context that never ends.
func Check(opts Options, inputs ...string) (*result.Result, error) {
	return CheckContext(context.Background(), opts, inputs...)
}

// CheckContext judges one run from files, folders or URLs, as `upgrade-monitor check` does.
// When ctx ends it stops fetching and reading, and returns an error that wraps the cause.
// If a rule panicked or the reports could not be written, it returns the result with the error.
func CheckContext(ctx context.Context, opts Options, inputs ...string) (*result.Result, error) {
	j, err := opts.judge()
	if err != nil {
		return nil, err
	}
	rec, err := remote.New(os.Stdin, io.Discard).Load(ctx, inputs)
	if err != nil {
		return nil, err
	}
	remote.NameRun(rec, inputs, recording.Job{})
	judgement := j.Evaluate(rec)
	err = opts.writeReports(judgement)
	if opts.ArtifactDir != "" {
		_, unsaved := report.WriteRecording(opts.ArtifactDir, *rec, j.Scope, inputs)
		err = cmp.Or(err, unsaved)
	}
	return judgement.Result, err
}
