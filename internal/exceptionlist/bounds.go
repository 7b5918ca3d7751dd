package exceptionlist

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// broken lists the entry's bounds that the finding is outside of: every field
// but the rule, the operator, the reasons and the message.
func (e *Entry) broken(f *result.Finding, cluster *result.Cluster) []result.NearMiss {
	var misses []result.NearMiss
	for _, bound := range []struct{ field, miss string }{
		{"persistent", e.missesPersistent(f)},
		{"maxDuration", e.missesDuration(f)},
		{"during", e.missesPeriod(f)},
		{"expires", e.missesExpiry(f)},
		{"releases", e.missesReleases(f.Releases)},
		{"topologies", missesCluster("topology", e.Topologies, cluster.Topology)},
		{"platforms", missesCluster("platform", e.Platforms, cluster.Platform)},
		{"architectures", missesCluster("architecture", e.Architectures, cluster.Architectures...)},
	} {
		if bound.miss != "" {
			misses = append(misses, result.NearMiss{ID: e.ID, Field: bound.field, Detail: bound.miss})
		}
	}
	return misses
}

func (e *Entry) missesPersistent(f *result.Finding) string {
	const lacks = `, and the entry does not say "persistent: true"`
	switch {
	case e.Persistent:
	case f.PreExisting && f.Open:
		return "the finding was pre-existing and never cleared" + lacks
	case f.PreExisting:
		return "the finding was pre-existing" + lacks
	case f.Open:
		return "the finding never cleared" + lacks
	}
	return ""
}

func (e *Entry) missesDuration(f *result.Finding) string {
	if e.MaxDuration == 0 || f.Duration() <= e.MaxDuration {
		return ""
	}
	lasted, allowed := text.Duration(f.Duration()), text.Duration(e.MaxDuration)
	if lasted == allowed {
		lasted = "just over " + lasted
	}
	return fmt.Sprintf("the finding lasted %s, and the entry allows %s", lasted, allowed)
}

func (e *Entry) missesPeriod(f *result.Finding) string {
	if e.During == DuringUpgrade && f.OutsideUpgrade {
		return "the entry is for upgrades, and the finding touches no upgrade window"
	}
	return ""
}

func (e *Entry) missesExpiry(f *result.Finding) string {
	// A pre-existing condition may be months old; dated by its start, it would
	// keep an entry alive for good.
	date := f.From
	if f.PreExisting {
		date = f.To
	}
	if !e.ExpiredAt(date) {
		return ""
	}
	return fmt.Sprintf("the entry expired after %s, and the finding is of %s", e.Expires.Format(time.DateOnly), date.UTC().Format(time.DateOnly))
}

func (e *Entry) missesReleases(releases []string) string {
	if len(e.Releases) == 0 {
		return ""
	}
	outside := slices.DeleteFunc(slices.Clone(releases), e.Releases.Contains)
	if len(releases) > 0 && len(outside) == 0 {
		return ""
	}
	return mismatch("release", e.Releases.String(), outside)
}

// missesCluster is content with any one of the actual values, as a cluster can
// mix architectures.
func missesCluster(kind string, wanted []string, actual ...string) string {
	if len(wanted) == 0 || slices.ContainsFunc(actual, func(name string) bool { return slices.Contains(wanted, name) }) {
		return ""
	}
	return mismatch(kind, strings.Join(wanted, " or "), actual)
}

func mismatch(kind, wanted string, actual []string) string {
	wanted = text.Line(wanted, maxQuoted)
	if got := strings.Join(actual, " and "); got != "" {
		return fmt.Sprintf("the entry is for %s, and the %s is %s", wanted, kind, text.Line(got, maxQuoted))
	}
	return fmt.Sprintf("the entry is for %s, and the %s is unknown", wanted, kind)
}
