package report

import (
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/outline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// How much a summary shows. result.json has the rest.
const (
	findingsPerCase  = 5
	gapsShown        = 10
	obstaclesPerKind = 12
	lineLimit        = 1000
)

// newOutline abridges each of the cluster's messages to messageLimit bytes.
func newOutline(r *result.Result, messageLimit int) outline.Outline {
	o := outline.Outline{
		Verdict: r.Verdict, Headline: describe.Verdict(r), Facts: append(describe.Run(r), describe.Identity(r.Run)...),
		JobURL: describe.Link(r.Run.URL), Counts: describe.Counts(r), File: ResultFile,
	}
	add := func(title string, outcome result.Outcome, entries []outline.Entry) {
		o.Add(outline.Section{Title: title, Outcome: outcome, Entries: entries})
	}
	where := func(wanted func(*result.Case, *result.Finding) bool) []outline.Entry {
		return findings(r, messageLimit, wanted)
	}
	add("Obstacles (these do not change the verdict)", result.Inconclusive, obstacles(r, messageLimit))
	add("Failed", result.Fail, where(func(c *result.Case, f *result.Finding) bool {
		return c.Blocking && c.Outcome == result.Fail && f.Exception == "" && !f.Excusable
	}))
	add("Inconclusive", result.Inconclusive, unseen(r))
	add("Still open, and excused if it clears in time", result.Inconclusive,
		where(func(_ *result.Case, f *result.Finding) bool { return f.Awaited() }))
	add("Perhaps excused", result.Inconclusive,
		where(func(_ *result.Case, f *result.Finding) bool { return f.Excusable && !f.Awaited() }))
	add("Informing (does not change the verdict)", result.Skip, where(func(c *result.Case, f *result.Finding) bool {
		return !c.Blocking && c.Outcome == result.Fail && f.Exception == "" && !f.Excusable
	}))
	add("Excused", result.Excused, where(func(_ *result.Case, f *result.Finding) bool { return f.Exception != "" }))
	add("Seen, but not judged", result.Skip,
		where(func(c *result.Case, _ *result.Finding) bool { return c.Outcome == result.Skip }))
	add("Where the time went", result.Skip, criticalPaths(r))
	add("Gaps", result.Skip, gaps(r))
	var notes []outline.Entry
	for _, note := range r.Notes {
		notes = append(notes, outline.Entry{Text: text.Line(note, lineLimit)})
	}
	add("Notes", result.Skip, notes)
	return o
}

func obstacles(r *result.Result, messageLimit int) []outline.Entry {
	var entries []outline.Entry
	shown := map[result.ObstacleKind]int{}
	left := 0
	word := func(o *result.Obstacle) string { return describe.Obstacle(o, messageLimit) }
	for _, chain := range describe.Chains(r.Obstacles) {
		o := chain.Root
		// Many of one kind must not crowd out the others.
		shown[o.Kind]++
		if shown[o.Kind] > obstaclesPerKind {
			left++
			continue
		}
		entry := outline.Entry{Subject: describe.ObstacleName(o), Text: word(o), Details: chain.Details(word)}
		entries = append(entries, entry)
	}
	if left > 0 {
		entries = append(entries, outline.Entry{Text: "and " + text.Count(left, "more obstacle") + " in result.json"})
	}
	return entries
}

func criticalPaths(r *result.Result) []outline.Entry {
	var entries []outline.Entry
	for hop := range r.Upgrades {
		lines := describe.CriticalPath(r, hop)
		if len(r.Upgrades) > 1 {
			entries = append(entries, outline.Entry{Text: describe.Hop(r, hop), Details: lines})
			continue
		}
		for _, line := range lines {
			entries = append(entries, outline.Entry{Text: line})
		}
	}
	return entries
}

func findings(r *result.Result, messageLimit int, wanted func(*result.Case, *result.Finding) bool) []outline.Entry {
	var entries []outline.Entry
	for i := range r.Cases {
		c := &r.Cases[i]
		count := 0
		for k := range c.Findings {
			f := &c.Findings[k]
			if !wanted(c, f) {
				continue
			}
			count++
			if count > findingsPerCase {
				continue
			}
			e := outline.Entry{
				Subject: describe.Case(c), Text: describe.Finding(f), Details: describe.Details(f, messageLimit),
			}
			if c.Outcome == result.Skip {
				e.Details = []string{text.Line(c.Detail, lineLimit)}
			}
			entries = append(entries, e)
		}
		if count > findingsPerCase {
			more := "and " + text.Count(count-findingsPerCase, "more finding") + " in result.json"
			entries = append(entries, outline.Entry{Subject: describe.Case(c), Text: more})
		}
	}
	return entries
}

// unseen lists the blocking inconclusive cases by cause.
func unseen(r *result.Result) []outline.Entry {
	var entries []outline.Entry
	for _, g := range describe.Causes(r, true) {
		e := outline.Entry{Subject: text.Line(g.Subject(), lineLimit), Text: text.Line(g.Why, lineLimit)}
		if rules := g.WholeRun(); rules != nil {
			if e.Subject != "" {
				e.Details = []string{"and so for " + e.Subject}
			}
			e.Subject = describe.Case(&result.Case{Rule: strings.Join(rules, ", ")})
		} else if who := strings.Join(g.Operators(), ", "); g.Suspect && !strings.HasPrefix(g.Subject(), who) {
			e.Details = []string{text.Line(who, lineLimit)}
		}
		entries = append(entries, e)
	}
	if advice := describe.Advice(r); advice != "" {
		entries = append(entries, outline.Entry{Text: "what to do: " + advice})
	}
	return entries
}

// gaps shows first those in which something may have been lost.
func gaps(r *result.Result) []outline.Entry {
	var lossy, whole []outline.Entry
	for _, gap := range r.Gaps {
		if e := (outline.Entry{Text: describe.Gap(gap)}); describe.Lossless(gap) {
			whole = append(whole, e)
		} else {
			lossy = append(lossy, e)
		}
	}
	entries := slices.Concat(lossy, whole)
	if len(entries) <= gapsShown {
		return entries
	}
	rest := "and " + text.Count(len(entries)-gapsShown, "more gap") + " in result.json"
	if len(lossy) <= gapsShown {
		rest += ", with nothing lost"
	}
	return append(entries[:gapsShown], outline.Entry{Text: rest})
}
