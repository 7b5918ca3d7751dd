package audit

import (
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// Report is the outcome of an audit. Its tags are the keys of the JSON output.
type Report struct {
	Runs    int             `json:"runs"`
	Skipped []trend.Skipped `json:"skipped"`
	Entries []Usage         `json:"entries"`
}

// Usage is how one entry fared.
type Usage struct {
	ID       string `json:"id"`
	Rule     string `json:"rule"`
	Operator string `json:"operator"`
	// Source is the entry's file and line.
	Source      string `json:"source"`
	RunsInScope int    `json:"runsInScope"`
	// RunsSeenInFull are among those in scope.
	RunsSeenInFull int `json:"runsSeenInFull"`
	RunsMatched    int `json:"runsMatched"`
	// Matches is nil if there were none.
	*Matches
	Proposals []Proposal `json:"proposals"`
	// Withheld are the proposals that too few runs support.
	Withheld []Proposal `json:"withheld,omitempty"`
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
	// RunsShort is how many more runs of the same kind a withheld proposal would take.
	RunsShort int `json:"runsShort,omitzero"`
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

func (t *tally) usage() Usage {
	u := Usage{
		ID: t.entry.ID, Rule: t.entry.Rule, Operator: t.entry.Operator, Source: t.entry.Position.String(),
		RunsInScope: t.inScope, RunsSeenInFull: t.whole, RunsMatched: t.matched, Proposals: []Proposal{},
	}
	if t.matched > 0 {
		u.Matches = &Matches{t.lastMatch.UTC(), t.lastRun, t.longest.Seconds(), t.longest}
	}
	for _, p := range t.proposals() {
		if p.RunsShort > 0 {
			u.Withheld = append(u.Withheld, p)
		} else {
			u.Proposals = append(u.Proposals, p)
		}
	}
	return u
}
