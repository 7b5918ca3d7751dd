package sight

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
)

const (
	// MachineConfig is the operator that reboots the nodes.
	MachineConfig = "machine-config"
	// OwnVersion is the entry of status.versions that names an operator's release.
	OwnVersion = "operator"
	// ImageVersion is the entry in which an operator shows a change of image alone.
	ImageVersion = "operator-image"
)

// Hop is one entry of a ClusterVersion's history, with those that it replaces.
type Hop struct {
	Target string
	// Replaced lists the older entries, back to the newest Completed one. It is empty
	// for the installation.
	Replaced []recording.HistoryEntry
}

// HopOf returns the hop of the first of these entries.
func HopOf(entries []recording.HistoryEntry) Hop {
	if len(entries) == 0 {
		return Hop{}
	}
	older := entries[1:]
	whole := slices.IndexFunc(older, func(e recording.HistoryEntry) bool { return e.Completed })
	return Hop{entries[0].Version, older[:whole+1]}
}

// Replaces reports whether operators may have been at a release when the hop began.
func (h Hop) Replaces(release string) bool {
	return slices.ContainsFunc(h.Replaced, func(e recording.HistoryEntry) bool { return e.Version == release })
}

// SameVersion reports whether only the image changes, which versions don't show.
func (h Hop) SameVersion() bool {
	return !slices.ContainsFunc(h.Replaced, func(e recording.HistoryEntry) bool { return e.Version != h.Target })
}

// Reached reports whether an operator is at the target, with no operand left at an old release.
func (h Hop) Reached(o *recording.Operator) bool {
	return h.Target != "" && o.Version(OwnVersion) == h.Target && !h.Lags(o)
}

// Lags reports whether any of an operator's versions is a release that the hop replaces.
func (h Hop) Lags(o *recording.Operator) bool {
	for _, old := range h.Replaced {
		atOld := func(v recording.Version) bool { return IsRelease(v.Version, old.Version) }
		if old.Version != h.Target && slices.ContainsFunc(o.Versions, atOld) {
			return true
		}
	}
	return false
}

// ChangesVersions reports whether an operator's versions differ from one state to the next.
func ChangesVersions(a, b *recording.Operator) bool { return !slices.Equal(a.Versions, b.Versions) }

// IsRelease matches "V" and "V_suffix", so that 4.20.1 is not taken for 4.20.10.
func IsRelease(version, release string) bool {
	rest, ok := strings.CutPrefix(version, release)
	return ok && release != "" && (rest == "" || rest[0] == '_')
}

var majorMinor = regexp.MustCompile(`^v?(\d+\.\d+)(?:$|[.+-])`)

// MajorMinor returns "4.21" for "4.21.0-0.nightly-...", or "" for no version.
func MajorMinor(version string) string {
	if match := majorMinor.FindStringSubmatch(version); match != nil {
		return match[1]
	}
	return ""
}

// Releases returns every version that the ClusterVersion's history ever had.
func (m *Map) Releases() map[string]bool {
	releases := map[string]bool{}
	var seen []recording.HistoryEntry
	for _, r := range m.Versions {
		if r.State == nil || slices.Equal(r.State.History, seen) {
			continue
		}
		seen = r.State.History
		for _, entry := range seen {
			releases[entry.Version] = true
		}
	}
	delete(releases, "")
	return releases
}

// MovedOnAfter reports whether, after a moment, an operator went to a release that the
// ClusterVersion's history lacks, or left the one that it has as Completed.
func (m *Map) MovedOnAfter(at time.Time) bool {
	releases := m.Releases()
	var running string
	if v := m.Versions.Last(); v != nil && len(v.History) > 0 && v.History[0].Completed {
		running = v.History[0].Version
	}
	for _, h := range m.Operators {
		before := h.At(at)
		if before == nil || !releases[before.Version(OwnVersion)] {
			continue
		}
		moved := func(o *recording.Operator) bool {
			now := o.Version(OwnVersion)
			changed := now != running || o.Version(ImageVersion) != before.Version(ImageVersion)
			left := !releases[now] || (before.Version(OwnVersion) == running && changed)
			return left && MajorMinor(now) != ""
		}
		if h[h.Index(at)+1:].Ever(moved) {
			return true
		}
	}
	return false
}

// AbsentOperators names, in order, those that the cluster-version operator waited for
// and that the input lacks.
func (m *Map) AbsentOperators() []string {
	var absent []string
	var said string
	for _, r := range m.Versions {
		if r.State == nil || r.State.Progressing.Message == said {
			continue
		}
		said = r.State.Progressing.Message
		for name := range cvomessage.Operators(said) {
			if m.Operators[name] == nil && r.State.Progressing.Status == recording.True {
				absent = append(absent, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(absent)))
}
