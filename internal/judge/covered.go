package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// This file says what a verdict does not cover: the rules that decided nothing, and the
// outages in time that is not judged.

func (j *Judge) describeRules(cases []result.Case) []result.Rule {
	var described []result.Rule
	builtin := rules.Builtin()
	for i, rule := range j.Policy.Applied() {
		entry := result.Rule{Name: rule.Name, Sentence: rule.Sentence, Remedy: rule.Remedy}
		switch {
		case rule.Level == rules.Blocking:
			entry.NotApplied = whySkipped(rule.Name, cases)
		case i < len(builtin) && builtin[i].Level == rules.Blocking:
			entry.NotApplied = "the policy has it " + string(rule.Level)
		}
		described = append(described, entry)
	}
	return described
}

// whySkipped returns the commonest reason if all of a rule's cases were skipped, or else "".
func whySkipped(rule string, cases []result.Case) string {
	why, counts := "", map[string]int{}
	for i := range cases {
		c := &cases[i]
		if c.Rule != rule {
			continue
		}
		if c.Outcome != result.Skip {
			return ""
		}
		counts[c.Detail]++
		if counts[c.Detail] > counts[why] {
			why = c.Detail
		}
	}
	return why
}

// outsideWindows returns the open ones first. Those of the installation, and of a new
// operator that is starting, are to be expected.
func (j *Judge) outsideWindows(t *timeline.Timeline) []result.Outage {
	if t.Installed.IsZero() {
		return nil
	}
	var open, cleared []result.Outage
	for _, o := range t.Operators {
		if len(j.chosen) > 0 && !slices.Contains(j.chosen, o.Name) {
			continue
		}
		for _, track := range []*timeline.Track{&o.Available, &o.Degraded} {
			for _, interval := range track.Intervals {
				starting := func(b timeline.Birth) bool { return b.Available && b.Contains(interval.To) }
				if interval.When().Meets(t.Judged) != sight.No || interval.To.Before(t.Installed) ||
					slices.ContainsFunc(o.Births, starting) {
					continue
				}
				first := interval.Segments[0]
				outage := result.Outage{
					Operator: o.Name, Condition: track.Type + "=" + string(first.Status), Reason: first.Reason,
					Message: first.Message, From: interval.From, To: interval.To, Open: interval.Open,
				}
				if outage.Open {
					open = append(open, outage)
				} else {
					cleared = append(cleared, outage)
				}
			}
		}
	}
	return append(open, cleared...)
}

func outsideNotes(outages []result.Outage) []string {
	var notes []string
	for _, o := range outages[:min(len(outages), namesShown)] {
		length := "for " + text.Duration(o.To.Sub(o.From))
		if o.Open {
			length = "and had not cleared " + text.Duration(o.To.Sub(o.From)) + " later"
		}
		notes = append(notes, fmt.Sprintf("Outside the judged time, %s had %s (%s) at %s, %s.",
			o.Operator, o.Condition, cmp.Or(o.Reason, "no reason"), text.Clock(o.From), length))
	}
	if more := len(outages) - len(notes); more > 0 {
		notes = append(notes, "result.json has "+text.Count(more, "more such outage")+", under outsideWindows.")
	}
	return notes
}
