package exceptionlist

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// defaultGrace is how long an entry with no maxDuration waits for a finding to clear.
const defaultGrace = 5 * time.Minute

// awaited returns the entries that wait for an unexcused finding to clear, and
// would then excuse it. It returns none if clearing would not be enough.
//
// A persistent entry waits for nothing, but may cover a part of the finding.
func awaited(f *result.Finding, cluster *result.Cluster, entries []*Entry) []*Entry {
	candidates := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool {
		return !e.waitsFor(f, cluster) && len(e.broken(f, cluster)) > 0
	})
	used, uncovered := cover(symptomsOf(f), candidates)
	if len(uncovered) > 0 {
		return nil
	}
	return slices.DeleteFunc(used, func(e *Entry) bool { return e.Persistent })
}

// waitsFor reports whether the finding is within the entry's bounds but for being
// open, and still has time to clear.
func (e *Entry) waitsFor(f *result.Finding, cluster *result.Cluster) bool {
	if !f.Open || e.Persistent || f.Duration() >= e.grace() {
		return false
	}
	cleared := *f
	cleared.Open = false
	return len(e.broken(&cleared, cluster)) == 0
}

func (e *Entry) grace() time.Duration { return cmp.Or(e.MaxDuration, defaultGrace) }

// notYetCleared explains an entry that waits for the finding to clear.
func (e *Entry) notYetCleared(f *result.Finding) result.NearMiss {
	detail := fmt.Sprintf("the finding had not cleared after %s, and the entry waits for %s",
		text.Duration(f.Duration()), text.Duration(e.grace()))
	return result.NearMiss{ID: e.ID, Field: "persistent", Detail: detail}
}
