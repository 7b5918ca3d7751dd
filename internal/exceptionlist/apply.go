package exceptionlist

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Apply marks each finding of a case that was not skipped as excused, excusable
// or nearly excused, replacing earlier marks, and concludes the result again.
func (l List) Apply(r *result.Result) {
	entries := l.bySubject()
	for i := range r.Cases {
		c := &r.Cases[i]
		if c.Outcome == result.Skip || len(c.Findings) == 0 {
			continue
		}
		judge := newCaseJudge(r, entries[subject{c.Rule, c.Operator}])
		for j := range c.Findings {
			judge.mark(&c.Findings[j])
		}
	}
	r.Conclude()
}

// caseJudge holds entries against the findings of one case, which it is given in time order.
type caseJudge struct {
	run    *result.Result
	peers  *peers
	ledger ledger
}

func newCaseJudge(r *result.Result, entries []*Entry) *caseJudge {
	return &caseJudge{run: r, peers: newPeers(entries), ledger: ledger{}}
}

// claim is how one entry stands to one finding.
type claim struct {
	entry *Entry
	fit
	// covers has the places of the symptoms that the entry is about.
	covers []int
}

// mark returns the symptoms that no entry is sure to excuse.
func (j *caseJudge) mark(f *result.Finding) []symptom {
	f.Exception, f.ExcusedBy, f.Excusable, f.NearMisses = "", nil, false, nil
	symptoms, periods := symptomsOf(f), periodsOf(j.run, f)
	claims := j.peers.claims(symptoms)
	for _, c := range claims {
		if c.fit = c.entry.fit(f, &j.run.Cluster); !c.excluded {
			c.add(c.entry, totalField, j.ledger.misses(c.entry, f, periods))
		}
	}
	left := slices.Repeat([]bool{true}, len(symptoms))
	used := cover(left, those(claims, (*claim).within))
	var uncovered []symptom
	for i, s := range symptoms {
		if left[i] {
			uncovered = append(uncovered, s)
		}
	}
	if len(uncovered) == 0 {
		f.Exception = used[0].entry.ID
		for _, c := range used {
			f.ExcusedBy = append(f.ExcusedBy, result.Excuse{ID: c.entry.ID, Bug: c.entry.Bug, Note: c.entry.Note})
		}
	} else {
		used = append(used, settle(f, left, claims)...)
		if !f.Excusable {
			f.NearMisses = nearMisses(claims, symptoms, uncovered)
		}
	}
	for _, c := range used {
		j.ledger.charge(c.entry, f, periods)
	}
	return uncovered
}

// settle marks the finding Excusable if, under some reading of the input, entries cover
// the symptoms that are left. It returns the claims whose totals the finding adds to.
func settle(f *result.Finding, left []bool, claims []*claim) []*claim {
	possible := those(claims, func(c *claim) bool { return !c.excluded })
	// Of two entries that cover as much, the one that is easier to settle is named.
	slices.SortStableFunc(possible, func(a, b *claim) int { return len(a.misses) - len(b.misses) })
	used := cover(left, possible)
	if slices.Contains(left, true) {
		// An entry that is past its total goes on counting, so that a report says how far past it is.
		pastTotal := func(c *claim) bool { return c.excluded && c.misses[len(c.misses)-1].Field == totalField }
		return append(used, cover(left, those(claims, pastTotal))...)
	}
	f.Excusable = true
	for _, c := range used {
		f.NearMisses = append(f.NearMisses, c.misses...)
	}
	return used
}

func those(claims []*claim, keep func(*claim) bool) []*claim {
	return slices.DeleteFunc(slices.Clone(claims), func(c *claim) bool { return !keep(c) })
}

// cover keeps taking the claim that covers the most of the symptoms that are left, the
// earliest on a tie, so that a report names no more bugs than it needs. It clears them in left.
func cover(left []bool, claims []*claim) (used []*claim) {
	if len(claims) == 0 {
		return nil
	}
	gains, claimants := make([]int, len(claims)), make([][]int, len(left))
	for i, c := range claims {
		for _, s := range c.covers {
			if left[s] {
				gains[i]++
				claimants[s] = append(claimants[s], i)
			}
		}
	}
	// A gain only ever falls, so one pass finds all the claims that have the highest.
	for most := slices.Max(gains); most > 0; most = slices.Max(gains) {
		for i, c := range claims {
			if gains[i] < most {
				continue
			}
			used = append(used, c)
			for _, s := range c.covers {
				for _, other := range claimants[s] {
					gains[other]--
				}
				left[s], claimants[s] = false, nil
			}
		}
	}
	return used
}
