// Package suggest drafts the exceptions that would excuse a run's failures.
package suggest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Options says what the drafts go with.
type Options struct {
	// Bug is the URL that every draft cites.
	Bug string
	// Loaded is the list that the run was judged with.
	Loaded exceptionlist.List
	// Reserved has further entries whose ids must not be reused.
	Reserved exceptionlist.List
}

// Entries drafts entries for the unexcused findings of the blocking cases.
func Entries(r *result.Result, opts Options) exceptionlist.Document {
	taken := ids{}
	for _, e := range slices.Concat(opts.Loaded, opts.Reserved) {
		taken[e.ID] = true
	}
	var document exceptionlist.Document
	for i := range r.Cases {
		c := &r.Cases[i]
		if !blocks(c) || !nameable(c.Operator) {
			continue
		}
		for _, g := range groups(c, &r.Cluster, opts.Loaded) {
			entry := g.entry(c)
			entry.ID, entry.Bug = taken.claim(g.name(c)), opts.Bug
			document.Exceptions = append(document.Exceptions, entry)
		}
	}
	return document
}

func blocks(c *result.Case) bool { return c.Blocking && c.Outcome == result.Fail }

// group is the findings of a case that can share an entry without widening it
// to another release, or from blips to outages that never end.
type group struct {
	releases   []string
	persistent bool

	condition string
	reasons   []exceptionlist.Glob
	messages  []string
	longest   time.Duration
	// atMost is the longest reading of any of the findings.
	atMost time.Duration
	// outsideUpgrade is set if any of the findings may touch no upgrade window.
	outsideUpgrade bool
}

func groups(c *result.Case, cluster *result.Cluster, loaded exceptionlist.List) []*group {
	var all []*group
	for i := range c.Findings {
		f := &c.Findings[i]
		if f.Exception != "" || f.Excusable {
			continue
		}
		persistent := f.Open || f.PreExisting
		k := slices.IndexFunc(all, func(g *group) bool {
			return g.persistent == persistent && slices.Equal(g.releases, f.Releases)
		})
		if k < 0 {
			k, all = len(all), append(all, &group{releases: f.Releases, persistent: persistent, condition: f.Condition})
		}
		g := all[k]
		g.messages, g.longest = append(g.messages, f.Message), max(g.longest, f.Duration())
		g.outsideUpgrade = g.outsideUpgrade || f.OutsideUpgrade || f.PerhapsOutsideUpgrade
		_, atMost := exceptionlist.Lengths(f)
		g.atMost = max(g.atMost, atMost)
		// A part that is excused already belongs to another bug.
		for _, part := range loaded.Uncovered(c, f, cluster) {
			g.reasons = append(g.reasons, exceptionlist.Literal(part))
		}
	}
	// An entry that another covers would be dead weight, and lint says so.
	return slices.DeleteFunc(slices.Clone(all), func(g *group) bool {
		return slices.ContainsFunc(all, func(other *group) bool { return other.covers(g) })
	})
}

func (g *group) covers(other *group) bool {
	return g.persistent && !other.persistent && slices.Equal(g.releases, other.releases) && other.longest > 0 &&
		(g.outsideUpgrade || !other.outsideUpgrade) &&
		g.maxDuration() >= other.maxDuration() &&
		!slices.ContainsFunc(other.reasons, func(reason exceptionlist.Glob) bool {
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

func (g *group) entry(c *result.Case) exceptionlist.Written {
	entry := exceptionlist.Written{
		Rule: c.Rule, Operator: c.Operator, Releases: g.releases, Persistent: g.persistent,
		MaxDuration: exceptionlist.ExactDuration(g.maxDuration()),
		Note:        g.note(c),
	}
	if exceptionlist.AboutOutages(c.Rule) && !g.outsideUpgrade {
		entry.During = exceptionlist.DuringUpgrade
	}
	if g.hasReasons(vocabulary.RuleNamed(c.Rule)) {
		entry.Reasons = slices.Compact(slices.Sorted(slices.Values(g.reasons)))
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
	return g.condition != "" || slices.ContainsFunc(g.reasons, func(r exceptionlist.Glob) bool { return r != "" })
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

func (g *group) note(c *result.Case) string {
	what := cmp.Or(text.Line(g.condition, maxQuoted), "A finding of "+c.Rule)
	switch {
	case g.longest == 0:
		return what + " was seen."
	case len(g.messages) == 1:
		return fmt.Sprintf("%s was seen once, for %s.", what, text.Duration(g.longest))
	}
	return fmt.Sprintf("%s was seen %d times, for up to %s.", what, len(g.messages), text.Duration(g.longest))
}

func (g *group) name(c *result.Case) string {
	words := append([]string{c.Operator, c.Rule}, g.releases...)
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
