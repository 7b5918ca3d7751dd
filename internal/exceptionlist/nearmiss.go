package exceptionlist

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	maxNearMisses = 3
	// maxExplained is far more entries than a real list has for one rule and operator.
	maxExplained = 20
	// maxQuoted bounds each value in a near miss's detail, in bytes.
	maxQuoted = 160
)

// nearness orders near misses, the most useful first.
type nearness int

const (
	// oneBound would have excused the finding but for one bound.
	oneBound nearness = iota
	// someSymptoms applies, and covers a part of the finding.
	someSymptoms
	// otherRelease is like oneBound, but often the twin of a nearer entry.
	otherRelease
	// oneBoundOfSeveral would have covered a missing part but for one bound.
	oneBoundOfSeveral
	// otherSymptoms applies, and covers nothing of the finding.
	otherSymptoms
	notNear
)

// nearMisses explains the entries that came closest to the uncovered symptoms.
func nearMisses(claims []*claim, all, uncovered []symptom) []result.NearMiss {
	// Explaining a claim takes a pass over the symptoms, so only the likeliest are explained.
	if len(claims) > maxExplained {
		claims = slices.Clone(claims)
		slices.SortStableFunc(claims, func(a, b *claim) int { return a.remoteness() - b.remoteness() })
		claims = claims[:maxExplained]
	}
	var ranked [notNear][]result.NearMiss
	for _, c := range claims {
		if miss, rank := c.nearMiss(all, uncovered); rank != notNear {
			ranked[rank] = append(ranked[rank], miss)
		}
	}
	misses := slices.Concat(ranked[:]...)
	return misses[:min(len(misses), maxNearMisses)]
}

// remoteness is least for an entry that covers something and misses one bound.
func (c *claim) remoteness() int {
	switch {
	case len(c.covers) == 0 || len(c.misses) > 1:
		return 2
	case c.within():
		return 1
	}
	return 0
}

func (c *claim) nearMiss(all, uncovered []symptom) (result.NearMiss, nearness) {
	broken := c.misses
	if len(broken) == 0 {
		return c.entry.symptomMiss(all, uncovered)
	}
	left := c.entry.leaves(uncovered)
	switch {
	case len(broken) > 1 || len(left) == len(uncovered):
		return result.NearMiss{}, notNear
	case len(left) > 0:
		return broken[0], oneBoundOfSeveral
	case broken[0].Field == "releases":
		return broken[0], otherRelease
	}
	return broken[0], oneBound
}

// symptomMiss explains an entry that is within all its bounds.
func (e *Entry) symptomMiss(all, uncovered []symptom) (result.NearMiss, nearness) {
	rank := otherSymptoms
	if slices.ContainsFunc(all, e.covers) {
		rank = someSymptoms
	}
	var reasons []string
	seen := map[string]bool{}
	for _, s := range uncovered {
		if e.coversReason(s.reason) {
			return result.NearMiss{ID: e.ID, Field: "message", Detail: e.messageDetail(s)}, rank
		}
		if !seen[s.reason] {
			seen[s.reason] = true
			reasons = append(reasons, quote(s.reason))
		}
	}
	if !slices.ContainsFunc(all, e.coversMessage) {
		return result.NearMiss{}, notNear
	}
	detail := "the entry does not cover "
	if rank == someSymptoms {
		detail = "the entry covers part of the finding, but no entry covers "
	}
	return result.NearMiss{ID: e.ID, Field: "reasons", Detail: detail + text.List(reasons, 5)}, rank
}

func (e *Entry) messageDetail(s symptom) string {
	if s.messageLost {
		return fmt.Sprintf("the entry is for messages that match %s, and that of %s is unknown",
			quote(e.Message.String()), quote(s.reason))
	}
	return fmt.Sprintf("the entry is for messages that match %s, and one was %s",
		quote(e.Message.String()), quote(s.message))
}

func quote(s string) string { return `"` + text.Line(s, maxQuoted) + `"` }
