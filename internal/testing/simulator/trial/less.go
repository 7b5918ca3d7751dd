package trial

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Reversals judges a run's undamaged save in a format, and then that save with each of the format's losses.
// Less input may only add doubt, so it returns every verdict and case that went from fail to pass, or back.
// A failure may become a pass only where a limit hides all that was behind it.
func Reversals(run *simulator.Run, format simulator.Format, dir string, check Checker) ([]string, error) {
	all, err := ask(run.Save(format), filepath.Join(dir, "undamaged"), check)
	if err != nil || all.Result == nil {
		return nil, err
	}
	var found []string
	for _, loss := range format.Losses() {
		save := run.Save(format, loss)
		less, err := ask(save, filepath.Join(dir, string(loss)), check)
		if err != nil {
			return nil, err
		}
		if less.Result == nil {
			continue
		}
		for _, reversal := range reversals(save, all.Result, less.Result) {
			found = append(found, fmt.Sprintf("seed %d, %s, %s: %s", run.Seed, format, loss, reversal))
		}
	}
	return found, nil
}

func reversals(save *simulator.Save, all, less *result.Result) []string {
	before := map[simulator.Case]result.Outcome{}
	for _, c := range all.Cases {
		before[nameOf(c)] = c.Outcome
	}
	isHidden := func(v simulator.Violation) bool { return save.Hides(v) != "" }
	violations := slices.Concat(save.Run.Violations, save.Run.Informing)
	exposed := slices.DeleteFunc(slices.Clone(violations), isHidden)
	var found []string
	for _, c := range less.Cases {
		name := nameOf(c)
		isOfCase := func(v simulator.Violation) bool { return v.Case == name }
		limited := slices.ContainsFunc(violations, isOfCase) && !slices.ContainsFunc(exposed, isOfCase)
		cleared := isGraded(c) && before[name] == result.Fail && c.Outcome == result.Pass && !limited
		blamed := before[name] == result.Pass && c.Outcome == result.Fail && !save.GuessesTopology(name)
		if cleared || blamed {
			found = append(found, fmt.Sprintf("%s went from %s to %s", name, before[name], c.Outcome))
		}
	}
	limited := save.CouldBeWhole() && len(slices.DeleteFunc(slices.Clone(save.Run.Violations), isHidden)) == 0
	if all.Verdict == result.Fail && less.Verdict == result.Pass && !limited {
		found = append(found, "the verdict went from fail to pass")
	}
	return found
}
