package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// LoadOrResult is Load, but for an input that has nothing to judge and holds a
// result.json it returns that result in place of a recording.
func (d Downloads) LoadOrResult(
	ctx context.Context, inputs []string, stdin io.Reader,
) (*recording.Recording, *result.Result, error) {
	r := run{downloads: d, takesResults: true}
	rec, err := r.load(ctx, inputs, stdin)
	unusable, nothing := errors.AsType[*UnusableError](err)
	if nothing {
		unusable.NoUpgrade = r.logs.eventless && !r.logs.upgrading && len(r.failures)+len(r.broken)+len(r.emptied) == 0
	}
	if !nothing || len(r.results) == 0 {
		return rec, nil, err
	}
	first := r.results[0]
	if len(r.results) > 1 {
		return nil, nil, fmt.Errorf("%s and %s are both results; name each on its own", first.name, r.results[1].name)
	}
	if first.err == nil && first.Run.Name == "" && first.Run.URL == "" {
		first.Run.Name, first.Run.URL = r.job.Name, r.job.URL
	}
	return nil, first.Result, first.err
}

// savedResult is a result.json, or why it cannot be read.
type savedResult struct {
	*result.Result
	name string
	err  error
}

// addResult keeps a result.json for a caller that can use one, and tells any other who can.
func (r *run) addResult(f file, c *content) error {
	if r.takesResults {
		saved := savedResult{name: f.name}
		saved.Result, saved.err = readResult(f.name, c.document())
		r.results = append(r.results, saved)
		return nil
	}
	r.hint = fmt.Errorf("%s: this is a run's result, which cannot be judged again; check the %s beside it, "+
		"or sum up results with `upgrade-monitor trend`", f.name, recording.FileName)
	if f.named {
		return r.hint
	}
	return nil
}

var knownOutcomes = []result.Outcome{result.Pass, result.Fail, result.Excused, result.Skip, result.Inconclusive}

func readResult(name string, content io.Reader) (*result.Result, error) {
	var r result.Result
	if err := json.UnmarshalRead(content, &r, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, fmt.Errorf("%s: the result is broken (%w); copy it again, or use the run's recording", name, err)
	}
	if r.SchemaVersion < 1 || r.SchemaVersion > result.SchemaVersion {
		return nil, fmt.Errorf("%s: the result has schema version %d and this build reads 1 to %d; "+
			"use a newer upgrade-monitor",
			name, r.SchemaVersion, result.SchemaVersion)
	}
	if len(r.Cases) == 0 {
		return nil, fmt.Errorf("%s: the result has no cases; copy it again, or use the run's recording", name)
	}
	for _, c := range append(r.Cases, result.Case{Outcome: r.Verdict}) {
		if !slices.Contains(knownOutcomes, c.Outcome) {
			return nil, fmt.Errorf("%s: the result has the unknown outcome %.40q; "+
				"copy it again, or use the run's recording", name, c.Outcome)
		}
	}
	return &r, nil
}
