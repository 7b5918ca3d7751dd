package exceptionlist

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// Warnings lists the entries that are well formed and yet of no use or too wide:
// those that had expired by now, those that another covers in full, and those
// that excuse any outage, however long. It also lists those in a file that is named
// after another operator: one of the list's own, or of these.
func (l List) Warnings(now time.Time, operators ...string) []yamlfile.Fault {
	isOperator := map[string]bool{}
	for _, name := range operators {
		isOperator[name] = true
	}
	type subject struct{ rule, operator string }
	peers := map[subject][]int{}
	for i := range l {
		key := subject{l[i].Rule, l[i].Operator}
		peers[key] = append(peers[key], i)
		isOperator[key.operator] = true
	}
	var warnings []yamlfile.Fault
	for i := range l {
		e := &l[i]
		warn := func(format string, args ...any) {
			message := "warning: " + fmt.Sprintf(format, args...)
			warnings = append(warnings, yamlfile.Fault{Position: e.Position, Message: message})
		}
		if owner := fileOwner(e.Position.File); owner != e.Operator && isOperator[owner] {
			warn("entry %q is for %s, in the file of %s: move it to %s.yaml, and see that it cites its own bug",
				e.ID, e.Operator, owner, e.Operator)
		}
		if e.ExpiredAt(now) {
			warn("entry %q expired after %s: remove it, or move the date if the bug is still open",
				e.ID, e.Expires.Format(time.DateOnly))
			continue
		}
		if other := l.covering(i, peers[subject{e.Rule, e.Operator}]); other != nil {
			warn("entry %q is fully covered by %q at %s: remove this one, or narrow that one",
				e.ID, other.ID, other.Position)
			continue
		}
		if AboutOutages(e.Rule) && e.MaxDuration == 0 && anyIncludes(e.Reasons, "*") {
			warn("entry %q takes any reason for any length of time, so it would hide a new bug: "+
				"add maxDuration, or list the reasons", e.ID)
		}
	}
	return warnings
}

// fileOwner is the operator that a file would be named after.
func fileOwner(path string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

// covering returns the peer that makes entry i needless, or nil. Of two that
// cover each other, the first is kept.
func (l List) covering(i int, peers []int) *Entry {
	for _, k := range peers {
		if k != i && l[k].includes(&l[i]) && (k < i || !l[i].includes(&l[k])) {
			return &l[k]
		}
	}
	return nil
}

// includes reports whether e excuses all that other does, given the same rule
// and operator. Where that is hard to tell, as for two expressions, it says no.
func (e *Entry) includes(other *Entry) bool {
	return (e.Persistent || !other.Persistent) &&
		(e.During == "" || e.During == other.During) &&
		(e.MaxDuration == 0 || (other.MaxDuration != 0 && other.MaxDuration <= e.MaxDuration)) &&
		(e.Expires.IsZero() || (!other.Expires.IsZero() && !other.Expires.After(e.Expires))) &&
		(e.Message == nil || (other.Message != nil && other.Message.String() == e.Message.String())) &&
		includesAll(e.Releases, other.Releases, Releases.includes) &&
		includesAll(e.Topologies, other.Topologies, slices.Contains) &&
		includesAll(e.Platforms, other.Platforms, slices.Contains) &&
		includesAll(e.Architectures, other.Architectures, slices.Contains) &&
		// A rule's findings have reasons for both entries or for neither.
		(len(other.Reasons) == 0 || includesAll(e.Reasons, other.Reasons, anyIncludes))
}

// includesAll compares two bounds, of which an empty one allows anything.
func includesAll[S ~[]T, T any](wide, narrow S, includes func(S, T) bool) bool {
	if len(wide) == 0 {
		return true
	}
	return len(narrow) > 0 && !slices.ContainsFunc(narrow, func(item T) bool { return !includes(wide, item) })
}

func anyIncludes(globs []Glob, other Glob) bool {
	return slices.ContainsFunc(globs, func(g Glob) bool { return g.includes(other) })
}
