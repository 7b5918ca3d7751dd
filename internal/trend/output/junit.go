package output

import (
	"fmt"
	"io"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/junit"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// The tests that are not of a case. CI systems key their history on sentences, so they never change.
// Their names have spaces, which no team's own rule can.
var (
	enoughRuns = result.Rule{
		Name: "enough runs", Sentence: "the trend should have enough runs to tell",
		Remedy: "Gather more runs, or widen the baseline.",
	}
	noSlower = result.Rule{
		Name: "no slower", Sentence: "should not update more slowly than in the baseline",
		Remedy: regressionRemedy,
	}
	runsPass = result.Rule{
		Name: "runs pass", Sentence: "runs should pass as often as in the baseline",
		Remedy: regressionRemedy,
	}
	upgradesFinish = result.Rule{
		Name: "upgrades finish", Sentence: "upgrades should finish as often as in the baseline",
		Remedy: regressionRemedy,
	}
)

const regressionRemedy = "Find the first bad run in " + PageFile + ", and what changed before it."

// writeJUnit writes a test for each case and for each operator's speed, which fails if it regressed.
func writeJUnit(w io.Writer, r *trend.Report, suite string) error {
	tests := result.Result{
		Verdict: r.Verdict, From: r.From, To: r.To, Notes: slices.Concat(facts(r), r.Notes),
		Rules: []result.Rule{enoughRuns, runsPass, upgradesFinish, noSlower},
		Cases: []result.Case{enoughRunsTest(r), runsPassTest(r), upgradesFinishTest(r)},
	}
	inBaseline, timedInBaseline := measured(r.Baseline)
	for i := range r.Cases {
		c := &r.Cases[i]
		if tests.Rule(c.Rule).Name == "" {
			sentence := "should not fail " + c.Rule + " more often than in the baseline"
			tests.Rules = append(tests.Rules, result.Rule{Name: c.Rule, Sentence: sentence, Remedy: regressionRemedy})
		}
		test := regressionTest(r, c.Key, trend.FailsMore, c.Judged > 0 && inBaseline[c.Key])
		test.Detail += fmt.Sprintf("Judged in %d runs, failed in %d, excused in %d.", c.Judged, c.Failed, c.Excused)
		tests.Cases = append(tests.Cases, test)
	}
	for _, turn := range r.Turns {
		key := trend.Key{Rule: "time-limit", Operator: turn.Operator}
		test := regressionTest(r, key, trend.Slower, timedInBaseline[turn.Operator])
		test.Rule = noSlower.Name
		test.Detail += fmt.Sprintf("Median %s, longest %s.",
			trend.Seconds(turn.P50Seconds), trend.Seconds(turn.MaxSeconds))
		tests.Cases = append(tests.Cases, test)
	}
	return junit.Write(w, &tests, junit.Options{SuiteName: suite})
}

// measured returns the cases that a baseline judged, and the operators that it timed.
func measured(baseline *trend.Tally) (judged map[trend.Key]bool, timed map[string]bool) {
	if baseline == nil {
		return nil, nil
	}
	judged, timed = map[trend.Key]bool{}, map[string]bool{}
	for i := range baseline.Cases {
		judged[baseline.Cases[i].Key] = baseline.Cases[i].Judged > 0
	}
	for _, turn := range baseline.Turns {
		timed[turn.Operator] = true
	}
	return judged, timed
}

func enoughRunsTest(r *trend.Report) result.Case {
	test := result.Case{Rule: enoughRuns.Name, Blocking: true, Outcome: result.Pass}
	if r.Verdict == result.Inconclusive {
		test.Outcome, test.Unseen = result.Inconclusive, "no run could be judged"
	}
	if r.TooFew != nil {
		test.Unseen = r.TooFew.Detail
	}
	if r.Unjudged.Detail != "" {
		test.Unseen = r.Unjudged.Detail
	}
	if r.Verdict == result.Inconclusive && r.Panicked() {
		test.Unseen = "a rule panicked, and the runs on which it did were skipped"
	}
	return test
}

func runsPassTest(r *trend.Report) result.Case {
	test := regressionTest(r, verdicts, trend.MoreRunsFail, r.Runs > 0)
	test.Rule = runsPass.Name
	test.Detail += runs(&r.Tally) + "."
	return test
}

func upgradesFinishTest(r *trend.Report) result.Case {
	compared := r.Baseline != nil && r.Baseline.Upgrades.Started > 0 && r.Upgrades.Started > 0
	test := regressionTest(r, finishing, trend.Unfinished, compared)
	test.Rule = upgradesFinish.Name
	test.Detail += upgrades(r.Upgrades) + "."
	return test
}

func regressionTest(r *trend.Report, key trend.Key, kind trend.RegressionKind, compared bool) result.Case {
	test := result.Case{Rule: key.Rule, Operator: key.Operator, Outcome: result.Pass}
	i := slices.IndexFunc(r.Regressions, func(g trend.Regression) bool { return g.Key == key && g.Kind == kind })
	switch {
	case i >= 0:
		test.Outcome, test.Blocking = result.Fail, r.Regressions[i].Blocking
		test.Detail = key.String() + " " + r.Regressions[i].Detail + ". Owner: " + r.Regressions[i].Owner + ". "
	case r.Baseline == nil:
		test.Outcome, test.Detail = result.Skip, "There is no baseline. "
	case r.Verdict == result.Inconclusive || !compared:
		test.Outcome, test.Detail = result.Skip, "There are too few runs to tell. "
	}
	return test
}
