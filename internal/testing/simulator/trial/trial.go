// Package trial judges the simulator's files, and holds each result against the truth.
package trial

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Grade says how a result compares with the truth.
type Grade string

// The grades that are no fault.
const (
	Right Grade = "right"
	// Undecided is an inconclusive verdict, or a refusal, for files that lack something.
	Undecided Grade = "undecided"
	// Limited is a verdict that differs from the truth by design.
	Limited Grade = "limited"
)

// The grades that are wrong.
const (
	FalsePass Grade = "false pass"
	// FalseFailure is a failed case of an operator that did nothing, whatever the verdict.
	FalseFailure Grade = "false failure"
	// Missed is a violation that the files prove, and whose case did not fail.
	Missed Grade = "missed violation"
	// Indecisive is an inconclusive verdict or case, or a refusal, for files that lack nothing.
	Indecisive Grade = "whole but undecided"
	// FalseObstacle names something with which nothing was wrong.
	FalseObstacle Grade = "false obstacle"
	// MissedObstacle is a planted one that the files prove, and that is not named with its times.
	MissedObstacle Grade = "missed obstacle"
)

// Wrong reports whether the grade is a fault of the product.
func (g Grade) Wrong() bool { return g != Right && g != Undecided && g != Limited }

// refused stands for the verdict where check gives none.
const refused result.Outcome = "refused"

// Trial is one save, judged.
type Trial struct {
	Seed   uint64
	Format simulator.Format
	// Harm names the damage, and Damage counts its kinds.
	Harm   string
	Damage int
	// Whole is set if the files hold all that happened.
	Whole         bool
	Expected, Got result.Outcome
	Grade         Grade
	Limit         simulator.Limit
	// Why names the cases behind the grade.
	Why string
}

func (t Trial) String() string {
	return fmt.Sprintf("seed %d, %s, %s: %s: expected %s, got %s: %s",
		t.Seed, t.Format, t.Harm, t.Grade, t.Expected, t.Got, t.Why)
}

// Seed tries a seed's own saves.
func Seed(seed uint64, check Checker) ([]Trial, error) {
	dir, err := os.MkdirTemp("", "simulator")
	if err != nil {
		return nil, err
	}
	var trials []Trial
	for i, save := range simulator.New(seed).Saves() {
		t, err := Try(save, fmt.Sprintf("%s/%d", dir, i), check)
		if err != nil {
			return nil, fmt.Errorf("seed %d, whose files are in %s: %w", seed, dir, err)
		}
		trials = append(trials, t)
	}
	return trials, os.RemoveAll(dir)
}

// Try writes a save to a folder, has it checked, and grades the result.
func Try(save *simulator.Save, dir string, check Checker) (Trial, error) {
	if err := save.WriteTo(dir); err != nil {
		return Trial{}, err
	}
	answer, err := check(dir)
	if err != nil {
		return Trial{}, err
	}
	t := Trial{
		Seed: save.Run.Seed, Format: save.Format, Harm: save.Harm(), Damage: len(save.Damage), Whole: save.Whole(),
		Expected: result.Pass, Got: refused,
	}
	if len(save.Run.Violations) > 0 {
		t.Expected = result.Fail
	}
	if answer.Result == nil {
		t.Grade, t.Why = Undecided, answer.Refusal
		if t.Whole || t.Damage == 0 {
			t.Grade = Indecisive
		}
		return t, nil
	}
	t.Got = answer.Result.Verdict
	t.grade(save, answer.Result)
	t.gradeObstacles(save, answer.Result)
	return t, nil
}

// grade gives the worst grade that applies.
func (t *Trial) grade(save *simulator.Save, r *result.Result) {
	cases := sortCases(save, r)
	var missed, unexplained []string
	var hiddenBy simulator.Limit
	for _, v := range save.Run.Violations {
		if save.Shows(v) && !slices.Contains(cases.guilty, v.Case) {
			missed = append(missed, v.String())
		}
		hiddenBy = save.Hides(v)
		if hiddenBy == "" {
			unexplained = append(unexplained, v.String())
		}
	}
	switch {
	case len(cases.innocent) > 0:
		t.Grade, t.Why = FalseFailure, summary(cases.innocent)
	case t.Got == result.Pass && len(unexplained) > 0:
		t.Grade, t.Why = FalsePass, summary(unexplained)
	case len(missed) > 0:
		t.Grade, t.Why = Missed, summary(missed)
	case t.Whole && len(cases.doubted) > 0:
		t.Grade, t.Why = Indecisive, summary(cases.doubted)
	case t.Got == t.Expected:
		t.Grade = Right
	case t.Got == result.Pass:
		t.Grade, t.Limit, t.Why = Limited, hiddenBy, string(hiddenBy)
	case t.Whole:
		t.Grade, t.Limit, t.Why = Limited, cases.doubtedBy, string(cases.doubtedBy)
	default:
		t.Grade, t.Why = Undecided, summary(cases.doubted)
	}
}

// sortedCases are the blocking cases that failed or were inconclusive.
type sortedCases struct {
	// guilty and innocent both failed.
	guilty   []simulator.Case
	innocent []string
	// doubted leaves out those of a whole save that a limit explains, which is then doubtedBy.
	doubted   []string
	doubtedBy simulator.Limit
}

func sortCases(save *simulator.Save, r *result.Result) sortedCases {
	var sorted sortedCases
	for _, c := range r.Cases {
		if !c.Blocking {
			continue
		}
		name := simulator.Case{Rule: c.Rule, Operator: c.Operator}
		planted := slices.ContainsFunc(save.Run.Violations, func(v simulator.Violation) bool { return v.Case == name })
		switch {
		case c.Outcome == result.Fail && (planted || save.ShowsStuck(name)):
			sorted.guilty = append(sorted.guilty, name)
		case c.Outcome == result.Fail:
			sorted.innocent = append(sorted.innocent, name.String())
		case c.Outcome == result.Inconclusive && save.Whole() && save.Doubts(name) != "":
			sorted.doubtedBy = save.Doubts(name)
		case c.Outcome == result.Inconclusive:
			sorted.doubted = append(sorted.doubted, fmt.Sprintf("%s (%s)", name, c.Unseen))
		}
	}
	return sorted
}

// summary names the first two, and counts the rest.
func summary(names []string) string {
	if len(names) > 2 {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:2], ", "), len(names)-2)
	}
	return strings.Join(names, ", ")
}
