// Package trial judges the simulator's files, and holds each result against the truth.
package trial

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Grade says how a result compares with the truth.
type Grade string

// The grades that are no fault.
const (
	Right Grade = "right"
	// Undecided is an inconclusive verdict, or a refusal, for files that leave room for doubt.
	Undecided Grade = "undecided"
	// Limited is a pass of files that a conforming run could have left too.
	Limited Grade = "limited"
)

// The grades that are wrong.
const (
	// FalsePass is a verdict of pass on a run with a violation.
	FalsePass Grade = "false pass"
	// FalseFailure is a failed case of an operator that did nothing, whatever the verdict.
	FalseFailure Grade = "false failure"
	// Missed is a violation that the files prove, and whose case did not fail.
	Missed Grade = "missed violation"
	// Indecisive is an inconclusive verdict or blocking case, or a refusal, for files that lack nothing.
	Indecisive Grade = "whole but undecided"
	// CasePassed is a case that passed though its rule was broken, whatever the verdict.
	CasePassed Grade = "case passed"
	// FalseObstacle names something with which nothing was wrong.
	FalseObstacle Grade = "false obstacle"
	// MissedObstacle is a planted one that the files prove, and that is not named with its times.
	MissedObstacle Grade = "missed obstacle"
)

// WrongGrades lists the grades that are wrong, the worst first.
var WrongGrades = []Grade{FalsePass, FalseFailure, Missed, Indecisive, CasePassed, FalseObstacle, MissedObstacle}

// Wrong reports whether the grade is a fault of the product.
func (g Grade) Wrong() bool { return slices.Contains(WrongGrades, g) }

// refused stands for the verdict where check gives none.
const refused result.Outcome = "refused"

// Fault is one thing that is wrong with a result.
type Fault struct {
	Grade Grade
	// Case is empty for an obstacle or a refusal.
	simulator.Case
	Why string
}

func (f Fault) String() string {
	if f.Rule == "" {
		return fmt.Sprintf("%s: %s", f.Grade, f.Why)
	}
	return fmt.Sprintf("%s: %s (%s)", f.Grade, f.Case, f.Why)
}

// Trial is one save, judged.
type Trial struct {
	Seed   uint64
	Format simulator.Format
	// Harm names the damage, and Damage counts its kinds.
	Harm   string
	Damage int
	// Whole is set if the files hold all that happened.
	Whole bool
	// Expected is inconclusive for a run of which that is one right verdict.
	Expected, Got result.Outcome
	// Grade is that of the first fault, if there is one.
	Grade Grade
	// Faults has the worst first.
	Faults []Fault
	// Why gives the reason for a grade of Undecided, or the limit for one of Limited.
	Why string
}

func (t Trial) String() string {
	why := strings.TrimSuffix(fmt.Sprintf("%s: %s", t.Grade, t.Why), ": ")
	if len(t.Faults) > 0 {
		why = t.Faults[0].String()
	}
	if len(t.Faults) > 1 {
		why += fmt.Sprintf(", and %d more", len(t.Faults)-1)
	}
	return fmt.Sprintf("seed %d, %s, %s: expected %s, got %s: %s", t.Seed, t.Format, t.Harm, t.Expected, t.Got, why)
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

// ask writes a save to a folder, and has it checked.
func ask(save *simulator.Save, dir string, check Checker) (Answer, error) {
	if err := save.WriteTo(dir); err != nil {
		return Answer{}, err
	}
	return check(dir)
}

// Try writes a save to a folder, has it checked, and grades the result.
func Try(save *simulator.Save, dir string, check Checker) (Trial, error) {
	answer, err := ask(save, dir, check)
	if err != nil {
		return Trial{}, err
	}
	t := Trial{
		Seed: save.Run.Seed, Format: save.Format, Harm: save.Harm(), Damage: len(save.Damage), Whole: save.Whole(),
		Expected: expected(save.Run), Got: refused, Grade: Undecided, Why: answer.Refusal,
	}
	switch r := answer.Result; {
	case r != nil:
		t.Got = r.Verdict
		t.gradeVerdict(save, r)
		t.gradeCases(save, r)
		t.gradeObstacles(save, r)
	case t.Whole || t.Damage == 0:
		t.fault(Indecisive, simulator.Case{}, answer.Refusal)
	}
	slices.SortStableFunc(t.Faults, func(a, b Fault) int {
		return slices.Index(WrongGrades, a.Grade) - slices.Index(WrongGrades, b.Grade)
	})
	if len(t.Faults) > 0 {
		t.Grade = t.Faults[0].Grade
	}
	return t, nil
}

func expected(run *simulator.Run) result.Outcome {
	switch {
	case run.Fails():
		return result.Fail
	case run.Undecidable():
		return result.Inconclusive
	}
	return result.Pass
}

func (t *Trial) fault(grade Grade, c simulator.Case, why string) {
	t.Faults = append(t.Faults, Fault{grade, c, why})
}

// gradeVerdict gives the grade that holds if no case or obstacle is wrong.
func (t *Trial) gradeVerdict(save *simulator.Save, r *result.Result) {
	if t.Got == result.Inconclusive && t.Expected != result.Inconclusive {
		if i := slices.IndexFunc(r.Cases, isDoubted); i >= 0 {
			t.Why = fmt.Sprintf("%s (%s)", nameOf(r.Cases[i]), r.Cases[i].Unseen)
		}
		return
	}
	t.Grade = Right
	for _, v := range save.Run.Violations {
		if t.Got != result.Pass || v.Proof == simulator.Borderline {
			continue
		}
		t.Grade, t.Why = Limited, string(save.Hides(v))
		if t.Why == "" || !save.CouldBeWhole() {
			t.fault(FalsePass, v.Case, save.Run.Describe(v))
		}
	}
}

// gradeCases holds each case against the violations, and each violation against its case.
func (t *Trial) gradeCases(save *simulator.Save, r *result.Result) {
	run, outcomes := save.Run, map[simulator.Case]result.Outcome{}
	for _, c := range r.Cases {
		name := nameOf(c)
		outcomes[name] = c.Outcome
		switch {
		case isGraded(c) && c.Outcome == result.Fail && !save.MayFail(name):
			t.fault(FalseFailure, name, firstFinding(c))
		case isDoubted(c) && t.Whole && !save.MayDoubt(name):
			t.fault(Indecisive, name, c.Unseen)
		}
	}
	for _, v := range run.Violations {
		if save.Shows(v) && outcomes[v.Case] != result.Fail {
			t.fault(Missed, v.Case, run.Describe(v))
		}
	}
	for _, v := range slices.Concat(run.Violations, run.Informing) {
		// Of a whole save, a case that is skipped or left out says that there was nothing to judge.
		outcome := outcomes[v.Case]
		cleared := outcome == result.Pass || t.Whole && outcome != result.Fail && outcome != result.Inconclusive
		if cleared && v.Proof != simulator.Borderline && save.Hides(v) == "" {
			t.fault(CasePassed, v.Case, run.Describe(v))
		}
	}
}

func nameOf(c result.Case) simulator.Case { return simulator.Case{Rule: c.Rule, Operator: c.Operator} }

// isGraded reports whether the simulator knows the truth of a case.
func isGraded(c result.Case) bool {
	return c.Blocking || slices.Contains(simulator.InformingRules, c.Rule)
}

func isDoubted(c result.Case) bool { return c.Blocking && c.Outcome == result.Inconclusive }

func firstFinding(c result.Case) string {
	if len(c.Findings) == 0 {
		return c.Detail
	}
	return fmt.Sprintf("at %s: %s", c.Findings[0].From.UTC().Format(time.TimeOnly), c.Findings[0].Message)
}
