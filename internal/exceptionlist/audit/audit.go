// Package audit holds a list of exceptions against many runs, to find the
// entries that are no longer needed or are wider than they need be.
package audit

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Run reads the inputs, as a trend does, and audits the list by them.
func Run(list exceptionlist.List, reader trend.Reader, inputs []trend.Input) Report {
	runs, skipped := trend.Read(reader, inputs, func(r *result.Result) []sighting { return sightings(list, r) })
	tallies := make([]tally, len(list))
	for i := range list {
		tallies[i] = tally{entry: &list[i], seen: map[glob.Glob]bool{}}
	}
	for _, run := range runs {
		for _, s := range run.Kept {
			tallies[s.entry].add(run.Input, s)
		}
	}
	report := Report{Runs: len(runs), Skipped: append([]trend.Skipped{}, skipped...), Entries: make([]Usage, len(list))}
	for i := range tallies {
		report.Entries[i] = tallies[i].usage()
	}
	return report
}

// sighting is what one run in an entry's scope shows of it.
type sighting struct {
	// entry is an index into the list.
	entry int
	// whole is set if the run was seen in full.
	whole bool
	// outlasted is set if a finding missed the entry only by its length, by the total or by never clearing.
	matched, outlasted bool
	// unfinished is set if a match had not cleared, so that longest is too low.
	unfinished bool
	longest    time.Duration
	// total is the most that it matched in one upgrade.
	total     time.Duration
	lastMatch time.Time
	reasons   []glob.Glob
}

func sightings(list exceptionlist.List, r *result.Result) []sighting {
	list.Apply(r)
	whole := seenInFull(r)
	var all []sighting
	for i := range list {
		entry := &list[i]
		k := slices.IndexFunc(r.Cases, func(c result.Case) bool {
			return c.Rule == entry.Rule && c.Operator == entry.Operator
		})
		if k < 0 || r.Cases[k].Outcome == result.Skip {
			continue
		}
		s := sight(entry, &r.Cases[k], r)
		s.entry, s.whole = i, whole
		if s.matched || s.outlasted || (seenToTheEnd(&r.Cases[k]) && entry.AppliesTo(r)) {
			all = append(all, s)
		}
	}
	return all
}

// seenToTheEnd reports whether a case lacks nothing but what came after the input.
func seenToTheEnd(c *result.Case) bool {
	return !slices.ContainsFunc(c.Causes, func(cause result.Cause) bool { return cause.Code != result.CauseEarlyEnd })
}

// seenInFull reports whether coverage missed nothing of its own. It is concluded
// alone, since it also answers for other
// operators' cases, which say nothing about an entry.
func seenInFull(r *result.Result) bool {
	var alone result.Result
	for _, c := range r.Cases {
		if c.Rule == "coverage" {
			alone.Cases = append(alone.Cases, c)
		}
	}
	alone.Conclude()
	return !slices.ContainsFunc(alone.Cases, func(c result.Case) bool { return c.Unseen != "" })
}

func sight(entry *exceptionlist.Entry, c *result.Case, r *result.Result) sighting {
	var s sighting
	var matches []*result.Finding
	for i := range c.Findings {
		f := &c.Findings[i]
		parts, tooLong := entry.Covered(f, &r.Cluster)
		for _, reason := range entry.Reasons {
			if slices.ContainsFunc(parts, reason.Matches) && !slices.Contains(s.reasons, reason) {
				s.reasons = append(s.reasons, reason)
			}
		}
		switch {
		case tooLong || entry.UsedUpBy(f):
			s.outlasted = true
		case len(parts) > 0:
			s.matched, s.longest, s.unfinished = true, max(s.longest, f.Duration()), s.unfinished || f.Open
			matches = append(matches, f)
			if f.To.After(s.lastMatch) {
				s.lastMatch = f.To
			}
		}
	}
	s.total = exceptionlist.MostInOneUpgrade(r, matches)
	return s
}

// tally is what all the runs show of one entry. Its numbers count runs.
type tally struct {
	entry                       *exceptionlist.Entry
	inScope, matched, outlasted int
	// whole are those in scope that were seen in full. Only their silence is evidence:
	// an upgrade that was cut short may not have reached the violation.
	whole int

	lastMatch      time.Time
	lastRun        string
	longest, total time.Duration
	unfinished     bool
	seen           map[glob.Glob]bool
}

func (t *tally) add(run string, s sighting) {
	t.inScope++
	if s.whole {
		t.whole++
	}
	if s.matched {
		t.matched++
	}
	if s.outlasted {
		t.outlasted++
	}
	t.longest, t.unfinished = max(t.longest, s.longest), t.unfinished || s.unfinished
	t.total = max(t.total, s.total)
	if s.lastMatch.After(t.lastMatch) {
		t.lastMatch, t.lastRun = s.lastMatch, run
	}
	for _, reason := range s.reasons {
		t.seen[reason] = true
	}
}
