package diff

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/outline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// Text writes the report for a terminal.
func (r *Report) Text(w io.Writer) error { return r.outline().WriteText(w) }

// Markdown writes the report for a pull request. If it is too long every section is cut,
// so that none crowds out another.
func (r *Report) Markdown(w io.Writer) error {
	o := r.outline()
	summary, whole := o.Markdown()
	for most := 512; !whole && most > 0; most /= 2 {
		for i := range o.Sections {
			o.Sections[i] = o.Sections[i].First(most)
		}
		summary, whole = o.Markdown()
	}
	_, err := io.WriteString(w, summary)
	return err
}

func (r *Report) outline() outline.Outline {
	o := outline.Outline{Headline: r.headline(), File: "--output json"}
	o.Add(
		section("Entries", r.Entries, func(e Entry) outline.Entry {
			return outline.Entry{Subject: string(e.Change) + " " + e.ID + ":", Text: e.Detail}
		}),
		section("Verdicts", r.Verdicts, func(v Verdict) outline.Entry {
			return outline.Entry{Subject: fmt.Sprintf("%s to %s:", v.Old, v.New), Text: v.Run}
		}),
		section("Newly excused", r.NewlyExcused, findingLine("by")),
		section("Newly failing", r.NewlyFailing, findingLine("once excused by")),
		section("Newly inconclusive", r.NewlyInconclusive, findingLine("once excused by")),
		section("Skipped", r.Skipped, func(s trend.Skipped) outline.Entry {
			return outline.Entry{Text: fmt.Sprintf("%s (%s): %s", s.Input, s.Kind, s.Why)}
		}),
	)
	o.Counts = "No run was given to try the lists on."
	if r.Runs > 0 {
		o.Counts = fmt.Sprintf("In %s: %s newly excused, %d newly failing, %s turned", text.Count(r.Runs, "run"),
			text.Count(len(r.NewlyExcused), "finding"), len(r.NewlyFailing), text.Count(len(r.Verdicts), "verdict"))
	}
	return o
}

func (r *Report) headline() string {
	counts := map[Change]int{}
	for _, e := range r.Entries {
		counts[e.Change]++
	}
	var changes []string
	for _, change := range byRisk {
		if counts[change] > 0 {
			changes = append(changes, fmt.Sprintf("%d %s", counts[change], change))
		}
	}
	return "Exceptions: " + cmp.Or(strings.Join(changes, ", "), "no change")
}

func section[T any](title string, items []T, line func(T) outline.Entry) outline.Section {
	s := outline.Section{Title: title}
	for _, item := range items {
		s.Entries = append(s.Entries, line(item))
	}
	return s
}

// findingLine is given the words that lead up to the entries' ids.
func findingLine(by string) func(Finding) outline.Entry {
	const shown = 5
	return func(f Finding) outline.Entry {
		line := fmt.Sprintf("for %s from %s", text.Duration(f.To.Sub(f.From)), text.Clock(f.From))
		if reasons := text.List(f.Reasons, shown); reasons != "" {
			line += " (" + reasons + ")"
		}
		if !f.Blocking {
			line += ", informing"
		}
		if len(f.Exceptions) > 0 {
			line += ", " + by + " " + text.List(f.Exceptions, shown)
		}
		return outline.Entry{Subject: f.Operator + " [" + f.Rule + "]", Text: line + ": " + f.Run}
	}
}
