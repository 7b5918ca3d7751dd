package exceptionlist

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

const (
	// anyReasonLimit is the longest outage that an entry may excuse without naming its reason.
	anyReasonLimit = 5 * time.Minute
	// alertLimit is how long an operator is Degraded before its alert fires.
	alertLimit = 30 * time.Minute
	// endlessTurn is longer than any job waits for an upgrade, and so is no bound.
	endlessTurn = 24 * time.Hour
)

// Warnings lists the entries that are well formed and yet of no use, or too wide.
func (l List) Warnings(now time.Time) []yamlfile.Fault {
	isOperator, meant, indexed := map[string]bool{}, map[string]string{}, map[subject]*peers{}
	for _, name := range vocabulary.Operators {
		isOperator[name] = true
	}
	places := map[*Entry]int{}
	for key, entries := range l.bySubject() {
		isOperator[key.operator], meant[key.operator] = true, vocabulary.NearMiss(key.operator, vocabulary.Operators)
		indexed[key] = newPeers(entries)
		for i, e := range indexed[key].entries {
			places[e] = i
		}
	}
	var warnings []yamlfile.Fault
	for i := range l {
		e := &l[i]
		warn := func(format string, args ...any) {
			message := fmt.Sprintf("warning: entry %q %s", e.ID, fmt.Sprintf(format, args...))
			warnings = append(warnings, yamlfile.Fault{Position: e.Position, Message: message})
		}
		if name := meant[e.Operator]; name != "" {
			warn("is for %q, which OpenShift does not have: did you mean %q?", e.Operator, name)
		} else if owner := fileOwner(e.Position.File); owner != e.Operator && isOperator[owner] {
			warn("is for %s, in the file of %s: move it to %s.yaml, and see that it cites its own bug",
				e.Operator, owner, e.Operator)
		}
		if e.ExpiredAt(now) {
			warn("expired after %s: remove it, or move the date if the bug is still open", e.Expires.Format(time.DateOnly))
		} else if other := indexed[subject{e.Rule, e.Operator}].covering(places[e]); other != nil {
			warn("is fully covered by %q at %s: remove this one, or narrow that one", other.ID, other.Position)
		} else if width := e.tooWide(); width != "" {
			warn("%s", width)
		}
	}
	return warnings
}

// fileOwner is the operator that a file would be named after.
func fileOwner(path string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

// tooWide says how the entry could hide a new bug, or is "".
func (e *Entry) tooWide() string {
	const hides = ", so it would hide a new bug: "
	longest, total := e.longest(), e.TotalLimit()
	if e.Rule == "time-limit" && (longest == 0 || longest >= endlessTurn) {
		return "lets the update take any length of time" + hides + "add a maxDuration near what was seen"
	}
	outages := AboutOutages(e.Rule)
	if vocabulary.RuleNamed(e.Rule).NoReasons || !e.takesAnyReason() {
		if outages && e.Persistent && !limitIncludes(alertLimit, longest) {
			return "is persistent for over " + text.Duration(alertLimit) +
				", so it would pass an operator that stays broken: lower maxDuration, or remove persistent"
		}
		return ""
	}
	switch {
	case outages && longest == 0:
		return "takes any reason for any length of time" + hides + "add maxDuration, or list the reasons"
	case outages && longest > anyReasonLimit:
		return fmt.Sprintf("takes any reason for %s%slist the reasons, or lower maxDuration to %s",
			text.Duration(longest), hides, text.Duration(anyReasonLimit))
	case outages && total > reboots*anyReasonLimit:
		return fmt.Sprintf("takes any reason for a total of %s%slist the reasons, or lower maxTotal to %s",
			text.Duration(total), hides, text.Duration(reboots*anyReasonLimit))
	case e.Persistent:
		return "takes any reason and is persistent" + hides + "list the reasons"
	case !slices.Contains(e.Reasons, "*"):
		return `has globs that match nearly any reason: list the reasons, or write "*" so that a reviewer sees it`
	}
	return ""
}

// unheardOf are reasons that no operator has, in the two usual styles.
var unheardOf = []string{
	"BackupSync_Timeout", "DiskProbe_Stalled", "Gateway_Misrouted", "Quorum_Vanished", "WidgetController_Jammed",
	"LeaseExpiredEarly", "NobodyKnowsWhy", "UnheardOfFault",
}

// takesAnyReason tries the globs on made-up reasons, since there is no end to the ways of spelling "*".
func (e *Entry) takesAnyReason() bool {
	matched := 0
	for _, reason := range unheardOf {
		if glob.AnyMatches(e.Reasons, reason) {
			matched++
		}
	}
	return 2*matched >= len(unheardOf)
}

// covering returns the first peer that makes entry i needless, or nil. Of two that
// cover each other, the first is kept.
func (p *peers) covering(i int) *Entry {
	e, first := p.entries[i], len(p.entries)
	for _, places := range p.mayInclude(e) {
		for _, k := range places {
			if k >= first {
				break
			}
			if other := p.entries[k]; k != i && other.includes(e) && (k < i || !e.includes(other)) {
				first = k
			}
		}
	}
	if first == len(p.entries) {
		return nil
	}
	return p.entries[first]
}

// mayInclude goes by the entry's rarest reason, since a peer has to include them all.
func (p *peers) mayInclude(e *Entry) [][]int {
	fewest, least := p.candidates("", e.messageCore()), -1
	for _, reason := range e.Reasons {
		candidates, count := p.candidates(reason.Sample(), e.messageCore()), 0
		for _, places := range candidates {
			count += len(places)
		}
		if least < 0 || count < least {
			fewest, least = candidates, count
		}
	}
	return fewest
}
