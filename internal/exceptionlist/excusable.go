package exceptionlist

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// unsettled returns what is in doubt about the entries that, under some reading of
// the input, cover the symptoms that are left. It returns nothing if no reading has
// them all covered.
func unsettled(f *result.Finding, cluster *result.Cluster, entries []*Entry, uncovered []symptom) []result.NearMiss {
	var candidates []*Entry
	doubts := map[*Entry][]result.NearMiss{}
	for _, e := range entries {
		if fit := e.fit(f, cluster); !fit.excluded {
			candidates, doubts[e] = append(candidates, e), fit.misses
		}
	}
	// Of two entries that cover as much, the one that is easier to settle is named.
	slices.SortStableFunc(candidates, func(a, b *Entry) int { return len(doubts[a]) - len(doubts[b]) })
	used, left := cover(uncovered, candidates)
	if len(left) > 0 {
		return nil
	}
	var misses []result.NearMiss
	for _, e := range used {
		misses = append(misses, doubts[e]...)
	}
	return misses
}
