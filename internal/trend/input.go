// Package trend judges many runs: how often each case fails, how long turns take,
// and whether that is worse than in a baseline.
//
// Arguments become inputs (input.go), which are judged and at once reduced to a
// summary (read.go, summary.go). The summaries are counted (tally.go) and compared
// (compare.go, slower.go, exact.go, enough.go) to make a report (report.go).
package trend

import (
	"os"
	"path/filepath"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/remote"
)

// Input is where one run may be.
type Input struct {
	// Paths are what check would be given: nearly always one.
	Paths    []string
	Baseline bool
}

// Inputs turns arguments into a list of runs. The baseline comes last, so that a
// run which is in both is dropped from the baseline.
func Inputs(runs, baseline []string) []Input {
	return append(inputsOf(runs, false), inputsOf(baseline, true)...)
}

func inputsOf(args []string, baseline bool) []Input {
	var inputs []Input
	for _, arg := range args {
		for _, path := range expand(arg) {
			for _, paths := range files.Runs(path) {
				inputs = append(inputs, Input{paths, baseline})
			}
		}
	}
	return inputs
}

// expand takes a quoted pattern, since a shell gives a flag only the first match.
func expand(arg string) []string {
	if _, err := os.Stat(arg); err == nil {
		return []string{arg}
	}
	matches, err := filepath.Glob(arg)
	if err != nil || len(matches) == 0 {
		return []string{arg}
	}
	return matches
}

// name has no credential, though the input may be a URL.
func (in Input) name() string {
	if len(in.Paths) > 1 {
		return filepath.Dir(in.Paths[0])
	}
	return remote.Name(in.Paths[0])
}
