package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend/output"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// oneOrManyRuns reads the arguments as check does if they are the files of one run, and else as trend does.
func oneOrManyRuns(cmd *cobra.Command, j *judge.Judge, args []string) ([]*result.Result, error) {
	if err := trend.CheckExist(args); err != nil {
		return nil, err
	}
	reader, inputs := runReader(cmd, j), trend.Inputs(args, nil)
	if slices.ContainsFunc(args, isStream) {
		return oneRun(reader, args)
	}
	if len(inputs) == 1 {
		one, err := oneRun(reader, inputs[0].Paths)
		if _, aggregated := errors.AsType[*files.AggregatedError](err); !aggregated {
			return one, err
		}
	}
	judged, skipped := trend.Read(reader, inputs, func(r *result.Result) *result.Result { return r })
	var runs []*result.Result
	upgrades := 0
	for _, run := range judged {
		runs = append(runs, run.Kept)
		hasOperator := slices.ContainsFunc(run.Kept.Cases, func(c result.Case) bool { return c.Operator != "" })
		if hasOperator && len(run.Kept.Upgrades) > 0 {
			upgrades++
		}
	}
	// Of a run's own files, such as one for each kind or phase, no two show both an upgrade and its operators.
	if upgrades < 2 {
		if one, err := oneRun(reader, args); err == nil || len(runs) == 0 {
			return one, err
		}
	}
	cmd.PrintErr(output.SkippedText(skipped))
	return runs, nil
}

// isStream reports whether an input can be read only once.
func isStream(input string) bool {
	info, err := os.Stat(input)
	return input == "-" || (err == nil && !info.IsDir() && !info.Mode().IsRegular())
}

func oneRun(reader trend.Reader, inputs []string) ([]*result.Result, error) {
	rec, saved, err := reader.Load(inputs)
	if err != nil || rec == nil {
		return []*result.Result{saved}, err
	}
	judgement := reader.Judge.Evaluate(rec)
	return []*result.Result{judgement.Result}, judgement.Err
}
