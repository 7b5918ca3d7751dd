// Package suggest drafts the exceptions that would excuse the failures of some runs.
package suggest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Options says what the drafts go with.
type Options struct {
	// Bug is the URL that every draft cites.
	Bug string
	// Loaded is the list that the runs were judged with.
	Loaded exceptionlist.List
	// Reserved has further entries whose ids must not be reused.
	Reserved exceptionlist.List
}

// Draft returns entries for the unexcused findings of the runs' blocking cases, and
// in printable lines what they leave to a person.
func Draft(runs []*result.Result, opts Options) (drafts exceptionlist.Document, remarks []string) {
	taken := ids{}
	for _, e := range slices.Concat(opts.Loaded, opts.Reserved) {
		taken[e.ID] = true
	}
	for _, g := range groups(runs, opts.Loaded) {
		entry := g.entry()
		entry.ID, entry.Bug = taken.claim(g.name()), opts.Bug
		drafts.Exceptions = append(drafts.Exceptions, entry)
		if entry.MaxDuration != "" {
			remarks = append(remarks, fmt.Sprintf("The maxDuration of %s rests on %s in %d of %s.",
				entry.ID, text.Count(len(g.messages), "finding"), len(g.runs), text.Count(len(runs), "run")))
		}
	}
	return drafts, append(remarks, remarksOn(runs, drafts)...)
}

func blocks(c *result.Case) bool { return c.Blocking && c.Outcome == result.Fail }

// kind is what findings have in common if they can share an entry without widening it
// to another release, or from blips to outages that never end.
type kind struct {
	rule, operator string
	// releases are joined by hyphens.
	releases   string
	persistent bool
}

// group is the findings of one kind.
type group struct {
	kind
	// runs has the case of each run in which there was one.
	runs      map[*result.Result]*result.Case
	condition string
	reasons   []glob.Glob
	messages  []string
	longest   time.Duration
	// atMost is the longest reading of any of the findings.
	atMost time.Duration
	// outsideUpgrade is set if any of the findings may touch no upgrade window.
	outsideUpgrade bool
}

func groups(runs []*result.Result, loaded exceptionlist.List) []*group {
	var all []*group
	byKind := map[kind]*group{}
	for _, r := range runs {
		for i := range r.Cases {
			c := &r.Cases[i]
			if !blocks(c) || !nameable(c.Operator) {
				continue
			}
			// A part that is excused already belongs to another bug.
			for k, parts := range loaded.Uncovered(r, c) {
				f := &c.Findings[k]
				if f.Exception != "" || f.Excusable {
					continue
				}
				its := kind{c.Rule, c.Operator, strings.Join(f.Releases, "-"), f.Open || f.PreExisting}
				if byKind[its] == nil {
					byKind[its] = &group{kind: its, runs: map[*result.Result]*result.Case{}, condition: f.Condition}
					all = append(all, byKind[its])
				}
				byKind[its].runs[r] = c
				byKind[its].add(f, parts)
			}
		}
	}
	// An entry that another covers would be dead weight, and lint says so.
	return slices.DeleteFunc(all, func(g *group) bool {
		wider := byKind[kind{g.rule, g.operator, g.releases, true}]
		if g.persistent || wider == nil || !wider.covers(g) {
			return false
		}
		maps.Copy(wider.runs, g.runs)
		wider.messages, wider.longest = append(wider.messages, g.messages...), max(wider.longest, g.longest)
		return true
	})
}

func (g *group) add(f *result.Finding, parts []string) {
	g.messages, g.longest = append(g.messages, f.Message), max(g.longest, f.Duration())
	g.outsideUpgrade = g.outsideUpgrade || f.OutsideUpgrade || f.PerhapsOutsideUpgrade
	_, atMost := exceptionlist.Lengths(f)
	g.atMost = max(g.atMost, atMost)
	for _, part := range parts {
		if reason := glob.Literal(part); !slices.Contains(g.reasons, reason) {
			g.reasons = append(g.reasons, reason)
		}
	}
}

func (g *group) covers(other *group) bool {
	return other.longest > 0 && (g.outsideUpgrade || !other.outsideUpgrade) &&
		g.maxDuration() >= other.maxDuration() &&
		!slices.ContainsFunc(other.reasons, func(reason glob.Glob) bool {
			return !slices.Contains(g.reasons, reason)
		})
}

// maxDuration takes in every reading, or the draft would leave its case inconclusive.
func (g *group) maxDuration() time.Duration {
	if headroom := exceptionlist.Headroom(g.longest); headroom >= g.atMost {
		return headroom
	}
	return exceptionlist.Headroom(g.atMost)
}

// total is the most that the draft could be asked to excuse in one upgrade. That takes in
// findings which another entry excuses today, since the draft may come before it.
func (g *group) total() time.Duration {
	var most time.Duration
	isDrafted := func(part string) bool { return glob.AnyMatches(g.reasons, part) }
	for r, c := range g.runs {
		var findings []*result.Finding
		for i := range c.Findings {
			if f := &c.Findings[i]; f.Duration() <= g.maxDuration() && slices.ContainsFunc(f.Reasons, isDrafted) {
				findings = append(findings, f)
			}
		}
		most = max(most, exceptionlist.MostInOneUpgrade(r, findings))
	}
	return most
}

func (g *group) entry() exceptionlist.Written {
	entry := exceptionlist.Written{
		Rule: g.rule, Operator: g.operator, Persistent: g.persistent,
		MaxDuration: exceptionlist.ExactDuration(g.maxDuration()),
		Note:        g.note(),
	}
	if g.releases != "" {
		entry.Releases = strings.Split(g.releases, "-")
	}
	if total := exceptionlist.TotalFor(g.rule, g.maxDuration(), g.total()); total > 0 {
		entry.MaxTotal = exceptionlist.ExactDuration(total)
	}
	if exceptionlist.AboutOutages(g.rule) && !g.outsideUpgrade {
		entry.During = exceptionlist.DuringUpgrade
	}
	if g.hasReasons(vocabulary.RuleNamed(g.rule)) {
		entry.Reasons = slices.Sorted(slices.Values(g.reasons))
	} else if g.longest == 0 {
		// With neither reason nor length, only the message tells findings apart.
		entry.Message, entry.MaxDuration = exactly(g.messages), ""
	}
	return entry
}

// hasReasons goes by the findings where the rule is another team's. A condition
// has a reason even if that is empty, and an entry that lists none would take any.
func (g *group) hasReasons(rule vocabulary.Rule) bool {
	if rule.HasReasons || rule.NoReasons {
		return rule.HasReasons
	}
	return g.condition != "" || slices.ContainsFunc(g.reasons, func(r glob.Glob) bool { return r != "" })
}

// exactly returns an expression for just these messages, or "" if that would be
// unfit to read.
func exactly(messages []string) string {
	var quoted []string
	for _, message := range slices.Compact(slices.Sorted(slices.Values(messages))) {
		quoted = append(quoted, regexp.QuoteMeta(message))
	}
	if pattern := "^(" + strings.Join(quoted, "|") + ")$"; text.Line(pattern, maxCause) == pattern {
		return pattern
	}
	return ""
}

func (g *group) note() string {
	what := cmp.Or(text.Line(g.condition, maxQuoted), "A finding of "+g.rule)
	if g.rule == "time-limit" {
		what = "An update over its time limit"
	}
	switch {
	case g.longest == 0:
		return what + " was seen."
	case len(g.messages) == 1:
		return fmt.Sprintf("%s was seen once, for %s.", what, text.Duration(g.longest))
	case len(g.runs) > 1:
		return fmt.Sprintf("%s was seen %d times in %d runs, for up to %s.",
			what, len(g.messages), len(g.runs), text.Duration(g.longest))
	}
	return fmt.Sprintf("%s was seen %d times, for up to %s.", what, len(g.messages), text.Duration(g.longest))
}

func (g *group) name() string {
	words := []string{g.operator, g.rule}
	if g.releases != "" {
		words = append(words, g.releases)
	}
	if g.persistent {
		words = append(words, "persistent")
	}
	return strings.Join(words, "-")
}

// ids holds those in use. Reusing one would be a fault, or would silently
// replace a built-in entry.
type ids map[string]bool

func (taken ids) claim(name string) string {
	const longest = 180 // Leaves room for a number within the loader's limit.
	name = name[:min(len(name), longest)]
	id := name
	for n := 2; taken[id]; n++ {
		id = fmt.Sprintf("%s-%d", name, n)
	}
	taken[id] = true
	return id
}
