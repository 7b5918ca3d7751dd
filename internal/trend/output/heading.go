package output

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/outline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// heading is an outline with no sections yet.
func heading(r *trend.Report) outline.Outline {
	o := outline.Outline{Headline: headline(r), Facts: facts(r)}
	// With no baseline there is only a summary, and no verdict to colour.
	if r.Baseline != nil || r.Verdict != result.Pass {
		o.Verdict = r.Verdict
	}
	return o
}

// headline holds no outside text.
func headline(r *trend.Report) string {
	blocking := len(slices.DeleteFunc(slices.Clone(r.Regressions), func(g trend.Regression) bool {
		return !g.Blocking
	}))
	switch {
	case blocking == 0 && r.Panicked():
		return "INCONCLUSIVE: a rule panicked"
	case r.Runs == 0:
		return "INCONCLUSIVE: no run could be judged"
	case r.Baseline == nil:
		return "Trend of " + text.Count(r.Runs, "run")
	case blocking > 0:
		return "FAIL: " + text.Count(blocking, "regression")
	case r.Unjudged.Detail != "":
		return "INCONCLUSIVE: too many runs could not be judged"
	case r.TooFew != nil:
		return "INCONCLUSIVE: too few runs to tell"
	case len(r.Regressions) > 0:
		return "PASS: no blocking regression"
	}
	return "PASS: no regression"
}

// limits says what the headline does not cover, or is "".
func limits(r *trend.Report) string {
	var limits []string
	if len(r.Only) > 0 {
		limits = append(limits, "judged for "+text.List(r.Only, 2*namesShown)+" only")
	}
	if len(r.Skipped) > 0 {
		limits = append(limits, text.Count(len(r.Skipped), "input")+" skipped")
	}
	return strings.Join(limits, "; ")
}

func facts(r *trend.Report) []string {
	var lines []string
	if u := r.Unjudged; u.Detail != "" {
		lines = append(lines, u.Detail)
	} else if u.Runs > r.Verdicts.Inconclusive {
		lines = append(lines, fmt.Sprintf("%d of %s could not be judged", u.Runs, text.Count(u.Of, "run")))
	}
	if r.TooFew != nil {
		lines = append(lines, "There are too few: "+r.TooFew.Detail)
	}
	if r.Runs > 0 {
		lines = append(lines, runs(&r.Tally), upgrades(r.Upgrades))
	}
	if others := failedElsewhere(r); others > 0 {
		lines = append(lines, text.Count(others, "run")+" failed only in cases that --operator leaves out")
	}
	if r.Baseline != nil {
		lines = append(lines, "Baseline of "+runs(r.Baseline))
	}
	if len(r.Operators) > 0 {
		lines = append(lines, failsMost(r.Operators))
	}
	return lines
}

func failedElsewhere(r *trend.Report) (runs int) {
	for _, run := range r.All {
		if !run.Baseline && run.Verdict == result.Fail && run.Kept.Outcome != result.Fail {
			runs++
		}
	}
	return runs
}

func runs(t *trend.Tally) string {
	if t.Runs == 0 {
		return "0 runs"
	}
	when := "on " + day(t.From)
	if day(t.From) != day(t.To) {
		when = "from " + day(t.From) + " to " + day(t.To)
	}
	return fmt.Sprintf("%s %s: %d pass, %d fail, %d inconclusive",
		text.Count(t.Runs, "run"), when, t.Verdicts.Pass, t.Verdicts.Fail, t.Verdicts.Inconclusive)
}

func upgrades(u trend.Upgrades) string {
	line := fmt.Sprintf("%s: %d finished, %d never finished",
		text.Count(u.Started, "upgrade"), u.Finished, u.NeverFinished)
	if u.Superseded > 0 {
		line += fmt.Sprintf(", %d superseded", u.Superseded)
	}
	if u.Timed > 0 {
		line += "; the median took " + trend.Seconds(u.P50Seconds)
	}
	if u.RunsWithout > 0 {
		line += "; " + text.Count(u.RunsWithout, "run") + " with no upgrade"
	}
	return line
}

func failsMost(operators []trend.OperatorTally) string {
	worst := operators[0]
	line := fmt.Sprintf("%s fails most: in %d of %s", worst.Operator, worst.Failed, text.Count(worst.Judged, "run"))
	var next []string
	for _, o := range operators[1:] {
		next = append(next, fmt.Sprintf("%s (%d of %d)", o.Operator, o.Failed, o.Judged))
	}
	if len(next) > 0 {
		line += "; then " + text.List(next, namesShown)
	}
	return line
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }
