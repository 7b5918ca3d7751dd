// Package diff says what a change to a list of exceptions does: to its entries, and to some runs.
package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// maxValue bounds each value in a detail, in bytes.
const maxValue = 1000

// Change is what became of an entry.
type Change string

// An entry is Widened if it excuses all that it did and perhaps more, and Narrowed in the
// opposite case. Any other difference, or a mixture of those two, makes it Changed.
const (
	Added    Change = "added"
	Widened  Change = "widened"
	Changed  Change = "changed"
	Narrowed Change = "narrowed"
	Removed  Change = "removed"
)

// byRisk puts first what may hide a bug.
var byRisk = []Change{Added, Widened, Changed, Narrowed, Removed}

// Entry is one that differs between the lists.
type Entry struct {
	ID     string `json:"id"`
	Change Change `json:"change"`
	// Detail says how, in a printable line.
	Detail string `json:"detail"`
}

// entries pairs those of two lists by id, so that their files and their order do not matter.
func entries(before, after exceptionlist.List) []Entry {
	old := map[string]*exceptionlist.Entry{}
	for i := range before {
		old[before[i].ID] = &before[i]
	}
	changes := []Entry{}
	for i := range after {
		e := &after[i]
		if old[e.ID] == nil {
			changes = append(changes, Entry{e.ID, Added, describe(e)})
		} else if change, details := compare(old[e.ID], e); len(details) > 0 {
			changes = append(changes, Entry{e.ID, change, strings.Join(details, "; ")})
		}
		delete(old, e.ID)
	}
	for id, e := range old {
		changes = append(changes, Entry{id, Removed, describe(e)})
	}
	slices.SortFunc(changes, func(a, b Entry) int {
		return cmp.Or(slices.Index(byRisk, a.Change)-slices.Index(byRisk, b.Change), strings.Compare(a.ID, b.ID))
	})
	return changes
}

func describe(e *exceptionlist.Entry) string {
	written := e.Written()
	return text.Line(fmt.Sprintf("%s [%s] in %s: %s",
		e.Operator, e.Rule, cmp.Or(e.Releases.String(), "all releases"), written.Covers()), 4*maxValue)
}

// compare passes over a key that means the same in another spelling.
func compare(before, after *exceptionlist.Entry) (change Change, details []string) {
	differs := func(key, from, to string) {
		if from != to {
			details = append(details, fmt.Sprintf("%s from %s to %s", key,
				text.Line(cmp.Or(from, "(none)"), maxValue), text.Line(cmp.Or(to, "(none)"), maxValue)))
		}
	}
	differs("rule", before.Rule, after.Rule)
	differs("operator", before.Operator, after.Operator)
	gains := len(details) > 0
	loses := gains
	for _, key := range exceptionlist.Keys {
		gained, lost := !key.Includes(before, after), !key.Includes(after, before)
		if gained || lost {
			differs(key.Name, key.Value(before), key.Value(after))
		}
		gains, loses = gains || gained, loses || lost
	}
	differs("bug", cmp.Or(before.Bug, "by design"), cmp.Or(after.Bug, "by design"))
	differs("note", `"`+before.Note+`"`, `"`+after.Note+`"`)
	switch {
	case gains == loses:
		return Changed, details
	case gains:
		return Widened, details
	}
	return Narrowed, details
}
