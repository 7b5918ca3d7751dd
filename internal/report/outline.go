package report

import (
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// How much a summary shows. result.json has the rest.
const (
	findingsPerCase  = 5
	operatorsNamed   = 4
	gapsShown        = 10
	obstaclesPerKind = 12
	lineLimit        = 1000
)

// outline is a summary, as lines of plain and printable text. The terminal and
// Markdown differ only in how they mark it up.
type outline struct {
	verdict  result.Outcome
	headline string
	facts    []string
	sections []section
	counts   string
}

type section struct {
	title   string
	outcome result.Outcome
	entries []entry
}

type entry struct {
	// subject is the operator and rule, if it is about a case.
	subject, text string
	details       []string
}

// newOutline abridges each of the cluster's messages to messageLimit bytes.
func newOutline(r *result.Result, messageLimit int) outline {
	o := outline{verdict: r.Verdict, headline: describe.Verdict(r), facts: describe.Run(r), counts: describe.Counts(r)}
	o.facts = append(o.facts, describe.Identity(r.Run)...)
	add := func(title string, outcome result.Outcome, entries []entry) {
		if len(entries) > 0 {
			o.sections = append(o.sections, section{title, outcome, entries})
		}
	}
	where := func(wanted func(*result.Case, *result.Finding) bool) []entry {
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
	var notes []entry
	for _, note := range r.Notes {
		notes = append(notes, entry{text: text.Line(note, lineLimit)})
	}
	add("Notes", result.Skip, notes)
	return o
}

func obstacles(r *result.Result, messageLimit int) []entry {
	var entries []entry
	shown := map[result.ObstacleKind]int{}
	left := 0
	for i := range r.Obstacles {
		o := &r.Obstacles[i]
		// Many of one kind must not crowd out the others.
		shown[o.Kind]++
		if shown[o.Kind] > obstaclesPerKind {
			left++
			continue
		}
		entries = append(entries, entry{subject: describe.ObstacleName(o), text: describe.Obstacle(o, messageLimit)})
	}
	if left > 0 {
		entries = append(entries, entry{text: "and " + text.Count(left, "more obstacle") + " in result.json"})
	}
	return entries
}

func criticalPaths(r *result.Result) []entry {
	var entries []entry
	for hop := range r.Upgrades {
		lines := describe.CriticalPath(r, hop)
		if len(r.Upgrades) > 1 {
			entries = append(entries, entry{text: describe.Hop(r, hop), details: lines})
			continue
		}
		for _, line := range lines {
			entries = append(entries, entry{text: line})
		}
	}
	return entries
}

func findings(r *result.Result, messageLimit int, wanted func(*result.Case, *result.Finding) bool) []entry {
	var entries []entry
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
			e := entry{describe.Case(c), describe.Finding(f), describe.Details(f, messageLimit)}
			if c.Outcome == result.Skip {
				e.details = []string{text.Line(c.Detail, lineLimit)}
			}
			entries = append(entries, e)
		}
		if count > findingsPerCase {
			more := "and " + text.Count(count-findingsPerCase, "more finding") + " in result.json"
			entries = append(entries, entry{subject: describe.Case(c), text: more})
		}
	}
	return entries
}

// unseen lists the blocking inconclusive cases by cause.
func unseen(r *result.Result) []entry {
	var entries []entry
	for _, cause := range describe.Causes(r) {
		e := entry{text: text.Line(cause.Why, lineLimit)}
		who := strings.Join(cause.Operators, ", ")
		if len(cause.Operators) > operatorsNamed {
			if cause.Suspect {
				e.details = []string{text.Line(who, lineLimit)}
			}
			who = text.Count(len(cause.Operators), "operator")
		}
		e.subject = describe.Case(&result.Case{Rule: cause.Rule, Operator: who})
		entries = append(entries, e)
	}
	return entries
}

// gaps shows first those in which something may have been lost.
func gaps(r *result.Result) []entry {
	var lossy, whole []entry
	for _, gap := range r.Gaps {
		if e := (entry{text: describe.Gap(gap)}); describe.Lossless(gap) {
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
	return append(entries[:gapsShown], entry{text: rest})
}
