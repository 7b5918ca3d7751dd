// Package trend judges many runs: how often each case fails, how long turns take,
// and whether that is worse than in a baseline. It passes only if enough runs were
// judged to find a regression, and those that were not could not hide one.
//
// Arguments become inputs (input.go), which are judged and at once reduced to a
// summary (read.go, duplicates.go, summary.go, finding.go). The summaries are counted
// (tally.go) and compared (compare.go, slower.go, exact.go, enough.go, unjudged.go,
// news.go) to make a report (report.go).
package trend

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/remote"
)

// Input is where one run may be.
type Input struct {
	// Paths are what check would be given: nearly always one.
	Paths    []string
	Baseline bool
}

// Inputs turns arguments into a list of runs. One that is on both sides is dropped from the baseline.
func Inputs(runs, baseline []string) []Input {
	return oneSided(append(inputsOf(runs, false), inputsOf(baseline, true)...))
}

func oneSided(inputs []Input) []Input {
	current := map[string]bool{}
	for _, in := range inputs {
		if !in.Baseline {
			current[in.place()] = true
		}
	}
	return slices.DeleteFunc(inputs, func(in Input) bool { return in.Baseline && current[in.place()] })
}

// place is the same however a path is spelt.
func (in Input) place() string {
	path, err := filepath.Abs(in.Paths[0])
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return in.Paths[0]
	}
	return path
}

// CheckExist keeps a misspelt path from passing for a run that was lost.
func CheckExist(args []string) error {
	for _, arg := range args {
		if _, err := os.Lstat(expand(arg)[0]); errors.Is(err, fs.ErrNotExist) && arg != "-" && !remote.IsURL(arg) {
			return fmt.Errorf("%s: there is no such file or folder; check the path", arg)
		}
	}
	return nil
}

// page is the path of the run's own page, or "" if its artifact folder has none.
func (in Input) page() string {
	dir := in.Paths[0]
	if base := filepath.Base(dir); strings.HasPrefix(base, recording.FileName) || base == report.ResultFile {
		dir = filepath.Dir(dir)
	}
	page := filepath.Join(dir, report.PageFile)
	if _, err := os.Stat(page); err != nil {
		return ""
	}
	return page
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
