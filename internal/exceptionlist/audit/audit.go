// Package audit holds a list of exceptions against many runs, to find the
// entries that are no longer needed or are wider than they need be.
package audit

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Audit tallies runs one at a time, so that none has to be kept.
type Audit struct {
	runs    int
	tallies []tally
}

// tally is what the runs have shown of one entry.
type tally struct {
	entry *exceptionlist.Entry
	// inScope, matched and outlasted count runs. In an outlasted one, a finding
	// missed the entry only by its maxDuration or by never clearing.
	inScope, matched, outlasted int

	lastMatch time.Time
	lastRun   string
	longest   time.Duration
	// unfinished is set if a match had not cleared, so that longest is too low.
	unfinished bool
	seen       map[exceptionlist.Glob]bool
}

// New starts an audit of the list.
func New(list exceptionlist.List) *Audit {
	a := &Audit{tallies: make([]tally, len(list))}
	for i := range list {
		a.tallies[i] = tally{entry: &list[i], seen: map[exceptionlist.Glob]bool{}}
	}
	return a
}

// Add counts a judged run, which the report calls name.
func (a *Audit) Add(name string, r *result.Result) {
	a.runs++
	whole := seenInFull(r)
	for i := range a.tallies {
		t := &a.tallies[i]
		k := slices.IndexFunc(r.Cases, func(c result.Case) bool { return c.Rule == t.entry.Rule && c.Operator == t.entry.Operator })
		if k < 0 || r.Cases[k].Outcome == result.Skip {
			continue
		}
		// A sighting is evidence in any run. Silence is only in one seen in full.
		c := &r.Cases[k]
		if t.sight(name, c, &r.Cluster) || (whole && c.Unseen == "" && t.entry.AppliesTo(r)) {
			t.inScope++
		}
	}
}

// seenInFull reports whether the rules about the whole run missed nothing of
// their own. They are concluded alone, since coverage also answers for other
// operators' cases, which say nothing about an entry.
func seenInFull(r *result.Result) bool {
	var alone result.Result
	for _, c := range r.Cases {
		if c.Operator == "" {
			alone.Cases = append(alone.Cases, c)
		}
	}
	alone.Conclude()
	return !slices.ContainsFunc(alone.Cases, func(c result.Case) bool { return c.Unseen != "" })
}

// sight tallies the case's findings, and reports whether the entry is about any.
func (t *tally) sight(run string, c *result.Case, cluster *result.Cluster) bool {
	var matched, outlasted bool
	for i := range c.Findings {
		f := &c.Findings[i]
		parts, tooLong := t.entry.Covered(f, cluster)
		for _, glob := range t.entry.Reasons {
			t.seen[glob] = t.seen[glob] || slices.ContainsFunc(parts, glob.Matches)
		}
		switch {
		case tooLong:
			outlasted = true
		case len(parts) > 0:
			matched = true
			t.longest, t.unfinished = max(t.longest, f.Duration()), t.unfinished || f.Open
			if f.To.After(t.lastMatch) {
				t.lastMatch, t.lastRun = f.To, run
			}
		}
	}
	if matched {
		t.matched++
	}
	if outlasted {
		t.outlasted++
	}
	return matched || outlasted
}
