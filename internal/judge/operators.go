package judge

import (
	"errors"
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// namesShown bounds the operators that one note lists.
const namesShown = 8

// Choose confines the judge to these operators. With none, it judges all.
func (j *Judge) Choose(operators []string) error {
	var chosen []string
	for _, operator := range operators {
		name, err := vocabulary.Operator(operator)
		if err != nil {
			return fmt.Errorf("--operator: %w", err)
		}
		chosen = append(chosen, name)
	}
	j.chosen = slices.Compact(slices.Sorted(slices.Values(chosen)))
	return nil
}

// Narrow leaves a result with coverage and the chosen operators' cases.
func (j *Judge) Narrow(r *result.Result) {
	if len(j.chosen) > 0 {
		r.Operators = j.chosen
		r.Cases = slices.DeleteFunc(r.Cases, func(c result.Case) bool {
			requiredOfRun := c.Operator == "" && slices.Contains(j.required, c.Rule)
			return !isCoverage(c) && !requiredOfRun && !r.Judges(c.Operator)
		})
	}
}

func isCoverage(c result.Case) bool { return c.Rule == "coverage" }

// confine narrows a result that is being made. A name
// that the run never saw is an error. It also leaves coverage inconclusive, under
// any policy, so that no report passes for want of cases.
func (j *Judge) confine(r *result.Result, t *timeline.Timeline) error {
	if len(j.chosen) == 0 {
		return nil
	}
	j.Narrow(r)
	r.Notes = append(r.Notes, "Only "+text.List(j.chosen, namesShown)+" and coverage are judged (--operator).")

	unseen := strangers(j.chosen, t.OperatorNames())
	if len(unseen) == 0 {
		return nil
	}
	why := "the run never saw operator " + text.List(unseen, namesShown)
	coverage := &r.Cases[slices.IndexFunc(r.Cases, isCoverage)]
	causes := append([]result.Cause{{Code: result.CauseNotWatched, Message: why}}, coverage.Causes...)
	*coverage = result.Case{Rule: coverage.Rule, Blocking: true, Causes: causes}
	return errors.New("--operator: " + why)
}

// strangers words each name that is not among those seen, with its nearest match.
// Those that have one come first, since they are the likely slips.
func strangers(names, seen []string) []string {
	var slips, others []string
	for _, name := range names {
		if slices.Contains(seen, name) {
			continue
		}
		if nearest := vocabulary.Nearest(name, seen); nearest != "" {
			slips = append(slips, fmt.Sprintf("%s (did you mean %s?)", name, text.Line(nearest, maxIdentifier)))
		} else {
			others = append(others, name)
		}
	}
	return append(slips, others...)
}

// strangerNotes tells of the operators that the user's policy and exceptions name,
// and that the run does not have.
func (j *Judge) strangerNotes(t *timeline.Timeline) []string {
	seen := t.OperatorNames()
	if len(seen) == 0 {
		return nil
	}
	var notes []string
	note := func(format string, names []string) {
		if !t.Sight.Shows(sight.WholeStatus) {
			// A log leaves out an operator that never changed.
			names = slices.DeleteFunc(names, func(name string) bool { return vocabulary.Nearest(name, seen) == "" })
		}
		if unseen := strangers(names, seen); len(unseen) > 0 {
			notes = append(notes, fmt.Sprintf(format, text.List(unseen, namesShown)))
		}
	}
	defaults := rules.DefaultPolicy()
	builtin := func(name string) bool { return slices.Contains(defaults.Operators(), name) }
	note("The policy names operators that this run does not have: %s.",
		slices.DeleteFunc(j.Policy.Operators(), builtin))
	if j.Exceptions != nil {
		note("Your exceptions name operators that this run does not have: %s.", j.Exceptions.Operators())
	}
	return notes
}
