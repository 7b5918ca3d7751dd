package exceptionlist

import (
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	maxNearMisses = 3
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
func nearMisses(f *result.Finding, cluster *result.Cluster, entries []*Entry, uncovered []symptom) []result.NearMiss {
	var ranked [notNear][]result.NearMiss
	for _, e := range entries {
		if miss, rank := e.nearMiss(f, cluster, uncovered); rank != notNear {
			ranked[rank] = append(ranked[rank], miss)
		}
	}
	misses := slices.Concat(ranked[:]...)
	return misses[:min(len(misses), maxNearMisses)]
}

func (e *Entry) nearMiss(f *result.Finding, cluster *result.Cluster, uncovered []symptom) (result.NearMiss, nearness) {
	broken := e.fit(f, cluster).misses
	if len(broken) == 0 {
		return e.symptomMiss(symptomsOf(f), uncovered)
	}
	left := e.leaves(uncovered)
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
