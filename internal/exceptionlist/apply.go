package exceptionlist

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Apply marks each finding of a case that was not skipped as excused, excusable
// or nearly excused, replacing earlier marks, and concludes the result again.
func (l List) Apply(r *result.Result) {
	for i := range r.Cases {
		c := &r.Cases[i]
		if c.Outcome == result.Skip || len(c.Findings) == 0 {
			continue
		}
		entries := l.about(c)
		for j := range c.Findings {
			mark(&c.Findings[j], &r.Cluster, entries)
		}
	}
	r.Conclude()
}

func (l List) about(c *result.Case) []*Entry {
	var entries []*Entry
	for i := range l {
		if l[i].Rule == c.Rule && l[i].Operator == c.Operator {
			entries = append(entries, &l[i])
		}
	}
	return entries
}

func mark(f *result.Finding, cluster *result.Cluster, entries []*Entry) {
	f.Exception, f.ExcusedBy, f.Excusable, f.NearMisses = "", nil, false, nil
	used, uncovered := cover(symptomsOf(f), inBounds(f, cluster, entries))
	if len(uncovered) == 0 {
		f.Exception = used[0].ID
		for _, e := range used {
			f.ExcusedBy = append(f.ExcusedBy, result.Excuse{ID: e.ID, Bug: e.Bug, Note: e.Note})
		}
		return
	}
	f.NearMisses = unsettled(f, cluster, entries, uncovered)
	f.Excusable = len(f.NearMisses) > 0
	if !f.Excusable {
		f.NearMisses = nearMisses(f, cluster, entries, uncovered)
	}
}

func inBounds(f *result.Finding, cluster *result.Cluster, entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return !e.fit(f, cluster).within() })
}

// cover keeps taking the entry that covers the most of what is left, the
// earliest on a tie, so that a report names no more bugs than it needs.
func cover(symptoms []symptom, entries []*Entry) (used []*Entry, uncovered []symptom) {
	for {
		var best *Entry
		uncovered = symptoms
		for _, e := range entries {
			if left := e.leaves(symptoms); len(left) < len(uncovered) {
				best, uncovered = e, left
			}
		}
		if best == nil {
			return used, uncovered
		}
		used, symptoms = append(used, best), uncovered
	}
}
