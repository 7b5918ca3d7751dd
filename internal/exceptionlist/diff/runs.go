package diff

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// maxName bounds a name from a run, in bytes.
const maxName = 253

// Report is what a change does. Its tags are the keys of the JSON output, and its text is printable.
type Report struct {
	Entries      []Entry   `json:"entries"`
	NewlyExcused []Finding `json:"newlyExcused"`
	NewlyFailing []Finding `json:"newlyFailing"`
	// NewlyInconclusive are now excused under only some readings of their run.
	NewlyInconclusive []Finding       `json:"newlyInconclusive"`
	Verdicts          []Verdict       `json:"verdicts"`
	Runs              int             `json:"runs"`
	Skipped           []trend.Skipped `json:"skipped"`
}

// Finding is one that the lists treat differently.
type Finding struct {
	Run      string    `json:"run"`
	Rule     string    `json:"rule"`
	Operator string    `json:"operator"`
	Blocking bool      `json:"blocking"`
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
	Reasons  []string  `json:"reasons"`
	// Exceptions has the ids of the entries that excuse it now, or else of those that did.
	Exceptions []string `json:"exceptions"`
}

// Verdict is that of a run, where it turns.
type Verdict struct {
	Run string         `json:"run"`
	Old result.Outcome `json:"old"`
	New result.Outcome `json:"new"`
}

// Run compares the lists, and holds both against the inputs, which it reads as a trend does.
func Run(before, after exceptionlist.List, reader trend.Reader, inputs []trend.Input) Report {
	runs, skipped := trend.Read(reader, inputs, func(r *result.Result) effect { return effectOn(r, before, after) })
	report := Report{
		Entries: entries(before, after), Verdicts: []Verdict{},
		NewlyExcused: findings(runs, result.Excused), NewlyFailing: findings(runs, result.Fail),
		NewlyInconclusive: findings(runs, result.Inconclusive),
		Runs:              len(runs), Skipped: append([]trend.Skipped{}, skipped...),
	}
	for _, run := range runs {
		if run.Kept.before != run.Kept.after {
			report.Verdicts = append(report.Verdicts, Verdict{run.Input, run.Kept.before, run.Kept.after})
		}
	}
	return report
}

func findings(runs []trend.Judged[effect], now result.Outcome) []Finding {
	all := []Finding{}
	for _, run := range runs {
		for _, f := range run.Kept.newly[now] {
			f.Run = run.Input
			all = append(all, f)
		}
	}
	return all
}

// effect is what the change does to one run.
type effect struct {
	before, after result.Outcome
	newly         map[result.Outcome][]Finding
}

func effectOn(r *result.Result, before, after exceptionlist.List) effect {
	before.Apply(r)
	e := effect{before: r.Verdict, newly: map[result.Outcome][]Finding{}}
	old := make([][]result.Finding, len(r.Cases))
	for i := range r.Cases {
		old[i] = slices.Clone(r.Cases[i].Findings)
	}
	after.Apply(r)
	e.after = r.Verdict
	for i := range r.Cases {
		c := &r.Cases[i]
		for k := range c.Findings {
			if was, is := &old[i][k], &c.Findings[k]; standing(was) != standing(is) {
				e.newly[standing(is)] = append(e.newly[standing(is)], findingOf(c, was, is))
			}
		}
	}
	return e
}

func standing(f *result.Finding) result.Outcome {
	switch {
	case f.Exception != "":
		return result.Excused
	case f.Excusable:
		return result.Inconclusive
	}
	return result.Fail
}

func findingOf(c *result.Case, was, is *result.Finding) Finding {
	f := Finding{
		Rule: text.Line(c.Rule, maxName), Operator: text.Line(c.Operator, maxName), Blocking: c.Blocking,
		From: is.From.UTC(), To: is.To.UTC(), Reasons: []string{}, Exceptions: []string{},
	}
	for _, reason := range is.Reasons {
		f.Reasons = append(f.Reasons, text.Line(reason, maxName))
	}
	// Its standing changed, so only one of the two is excused.
	for _, excuse := range slices.Concat(was.ExcusedBy, is.ExcusedBy) {
		f.Exceptions = append(f.Exceptions, excuse.ID)
	}
	return f
}
