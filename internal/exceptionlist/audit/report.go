package audit

import (
	"fmt"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// Report is the outcome of an audit. Its tags are the keys of the JSON output.
type Report struct {
	Runs    int     `json:"runs"`
	Entries []Usage `json:"entries"`
}

// Usage is how one entry fared.
type Usage struct {
	ID       string `json:"id"`
	Rule     string `json:"rule"`
	Operator string `json:"operator"`
	// Source is the entry's file and line.
	Source      string `json:"source"`
	RunsInScope int    `json:"runsInScope"`
	RunsMatched int    `json:"runsMatched"`
	// Matches is nil if there were none.
	*Matches
	Proposals []Proposal `json:"proposals"`
}

// Matches sums up the findings that an entry matched.
type Matches struct {
	// LastMatch is when the latest ended.
	LastMatch      time.Time `json:"lastMatch"`
	LastMatchRun   string    `json:"lastMatchRun"`
	LongestSeconds float64   `json:"longestSeconds"`
	// Longest is for people; JSON has no durations.
	Longest time.Duration `json:"-"`
}

// Proposal is a change to an entry, with its evidence in a printable line.
type Proposal struct {
	Action Action `json:"action"`
	Detail string `json:"detail"`
}

// Action is a kind of change.
type Action string

const (
	// Remove is for an entry that had its chances and matched nothing.
	Remove Action = "remove"
	// Tighten is for one that allows far more than was seen.
	Tighten Action = "tighten"
	// Review is for one whose violation was worse than it allows.
	Review Action = "review"
)

// slack is how many times the longest outage a maxDuration may be, unremarked.
const slack = 4

// Report returns the tallies so far, in the order of the list.
func (a *Audit) Report() Report {
	report := Report{Runs: a.runs, Entries: make([]Usage, len(a.tallies))}
	for i := range a.tallies {
		t := &a.tallies[i]
		report.Entries[i] = Usage{
			ID: t.entry.ID, Rule: t.entry.Rule, Operator: t.entry.Operator, Source: t.entry.Position.String(),
			RunsInScope: t.inScope, RunsMatched: t.matched, Proposals: t.proposals(),
		}
		if t.matched > 0 {
			report.Entries[i].Matches = &Matches{t.lastMatch.UTC(), t.lastRun, t.longest.Seconds(), t.longest}
		}
	}
	return report
}

func (t *tally) proposals() []Proposal {
	proposals := []Proposal{}
	propose := func(action Action, format string, args ...any) {
		proposals = append(proposals, Proposal{action, fmt.Sprintf(format, args...)})
	}
	inScope := text.Count(t.inScope, "run") + " in scope"
	switch {
	case t.inScope == 0:
	case t.outlasted > 0:
		propose(Review, "in %d of %s a finding was too long, pre-existing or never cleared", t.outlasted, inScope)
	case t.matched == 0:
		propose(Remove, "it matched nothing in %s", inScope)
	default:
		if unseen := t.unseenReasons(); len(unseen) > 0 {
			propose(Tighten, "drop from reasons %s: not seen in %s, of which it matched %d", text.List(unseen, 20), inScope, t.matched)
		}
		allowed, enough := t.entry.MaxDuration, exceptionlist.Headroom(t.longest)
		if !t.unfinished && allowed/slack > t.longest && allowed > enough {
			propose(Tighten, "lower maxDuration from %s to %s: the longest was %s in %s, of which it matched %d",
				text.Duration(allowed), text.Duration(enough), text.Duration(t.longest), inScope, t.matched)
		}
	}
	return proposals
}

func (t *tally) unseenReasons() []string {
	var unseen []string
	for _, glob := range t.entry.Reasons {
		if !t.seen[glob] {
			unseen = append(unseen, yamlfile.Quote(string(glob)))
		}
	}
	return unseen
}
