// Package exceptionlist reads exception files and holds their entries against
// findings.
package exceptionlist

import (
	"regexp"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// List is entries with distinct ids, in the order that they were read.
type List []Entry

// Period is a part of a run to which an entry can be confined.
type Period string

// DuringUpgrade is the upgrade windows.
const DuringUpgrade Period = "upgrade"

// AboutOutages reports whether the rule's findings are outages, which may come
// at any time and last for any length of it.
func AboutOutages(rule string) bool { return rule == "available" || rule == "degraded" }

// Entry is one exception. An optional field that is zero sets no bound.
type Entry struct {
	// Position is that of the entry's id.
	Position yamlfile.Position
	// Builtin is set if it came with the binary.
	Builtin bool

	ID       string
	Rule     string
	Operator string
	// Reasons is empty only for a rule whose findings have no reason.
	Reasons []glob.Glob
	// Bug is a URL. It is empty if, and only if, ByDesign is set.
	Bug      string
	ByDesign bool
	Note     string

	Message     *regexp.Regexp
	MaxDuration time.Duration
	// MaxTotal is as the file gives it. TotalLimit has its default too.
	MaxTotal time.Duration
	// During is DuringUpgrade if it excuses only findings that touch an upgrade window.
	During Period
	// Persistent lets it excuse findings that are open or pre-existing.
	Persistent    bool
	Releases      Releases
	Topologies    []string
	Platforms     []string
	Architectures []string
	// Expires is the start, in UTC, of the last day that it covers.
	Expires time.Time
}

// ExpiredAt reports whether t is after the entry's last day.
func (e *Entry) ExpiredAt(t time.Time) bool {
	return !e.Expires.IsZero() && !t.Before(e.Expires.AddDate(0, 0, 1))
}
