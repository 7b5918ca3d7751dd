package page

import (
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist/suggest"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// bugPlaceholder is no URL, so that an entry is refused until it cites a bug.
const bugPlaceholder = "PASTE-THE-URL-OF-THE-BUG"

// draft is a text for the reader to copy.
type draft struct{ Name, Class, Text string }

func (b *builder) drafts(c *result.Case, findings []*result.Finding) []draft {
	if b.overspent() {
		return nil
	}
	drafts := []draft{{"bug report", "bug", b.bugReport(c, findings)}}
	if entry := b.exceptionEntry(c); entry != "" {
		drafts = append(drafts, draft{"exception entry", "entry", entry})
	}
	for _, d := range drafts {
		b.spent += len(d.Text)
	}
	return drafts
}

var builtinEntries = sync.OnceValue(func() exceptionlist.List {
	list, err := exceptionlist.LoadWithBuiltin(exceptions.Builtin(), nil)
	if err != nil {
		panic(err) // The list is embedded, and its own specs load it.
	}
	return list
})

// exceptionEntry is a YAML document that excuses the case, and can be appended to
// any list. It is "" if no entry could, or if it is too long for the page.
func (b *builder) exceptionEntry(c *result.Case) string {
	// An informing case can be excused too, though only blocking ones get suggestions.
	alone := result.Result{Cluster: b.Cluster, Upgrades: b.Upgrades, Cases: []result.Case{*c}}
	alone.Cases[0].Blocking = true
	document, said := suggest.Draft([]*result.Result{&alone},
		suggest.Options{Bug: bugPlaceholder, Reserved: entriesAround(c)})
	if len(document.Exceptions) == 0 {
		return ""
	}
	var written strings.Builder
	encoder := yaml.NewEncoder(&written)
	encoder.SetIndent(2)
	if err := encoder.Encode(document); err != nil || written.Len() > b.limits.draft {
		return ""
	}
	var remarks strings.Builder
	for _, remark := range said {
		remarks.WriteString("# " + text.Line(remark, maxSentence) + "\n")
	}
	return "---\n" + remarks.String() + text.Printable(written.String())
}

// entriesAround has the ids that a new entry must not take: the built-in ones, and
// those that the case's findings name.
func entriesAround(c *result.Case) exceptionlist.List {
	entries := slices.Clone(builtinEntries())
	named := map[string]bool{}
	for i := range c.Findings {
		for _, excuse := range c.Findings[i].ExcusedBy {
			named[excuse.ID] = true
		}
		for _, miss := range c.Findings[i].NearMisses {
			named[miss.ID] = true
		}
	}
	for id := range named {
		entries = append(entries, exceptionlist.Entry{ID: id})
	}
	return entries
}
