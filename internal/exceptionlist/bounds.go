package exceptionlist

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// miss says how a finding lies outside one of an entry's bounds. It is zero if the
// finding is within that bound under every reading of the input.
type miss struct {
	detail string
	// unsure is set if it is within the bound under some readings. The detail then
	// says what would settle it.
	unsure bool
}

func surely(format string, args ...any) miss { return miss{detail: fmt.Sprintf(format, args...)} }

func perhaps(format string, args ...any) miss {
	return miss{detail: fmt.Sprintf(format, args...), unsure: true}
}

// fit is how a finding stands to all of an entry's bounds: every field but the
// rule, the operator, the reasons and the message.
type fit struct {
	// misses has each bound that the finding is not known to be within.
	misses []result.NearMiss
	// excluded is set if it is known to be outside one of them.
	excluded bool
}

func (f fit) within() bool { return len(f.misses) == 0 }

func (f *fit) add(e *Entry, field string, m miss) {
	if m.detail != "" {
		f.misses = append(f.misses, result.NearMiss{ID: e.ID, Field: field, Detail: m.detail})
		f.excluded = f.excluded || !m.unsure
	}
}

// fit leaves out maxTotal, which turns on the findings before this one.
func (e *Entry) fit(f *result.Finding, cluster *result.Cluster) fit {
	var all fit
	for _, bound := range []struct {
		field string
		miss
	}{
		{"persistent", e.missesPersistent(f)},
		{"maxDuration", e.missesDuration(f)},
		{"during", e.missesPeriod(f)},
		{"expires", e.missesExpiry(f)},
		{"releases", e.missesReleases(f.Releases)},
		{"topologies", missesCluster("topology", e.Topologies, cluster.Topology)},
		{"platforms", missesCluster("platform", e.Platforms, cluster.Platform)},
		{"architectures", missesCluster("architecture", e.Architectures, cluster.Architectures...)},
	} {
		all.add(e, bound.field, bound.miss)
	}
	return all
}

// defaultGrace is how long an entry with no maxDuration waits for a finding to clear.
const defaultGrace = 5 * time.Minute

func (e *Entry) missesPersistent(f *result.Finding) miss {
	if e.Persistent || (!f.Open && !f.PreExisting) {
		return miss{}
	}
	const lacks = `, and the entry does not say "persistent: true"`
	lasted, _ := Lengths(f)
	grace := cmp.Or(e.MaxDuration, defaultGrace)
	switch {
	case f.PreExisting && f.Open:
		return surely("the finding was pre-existing and never cleared" + lacks)
	case f.PreExisting:
		return surely("the finding was pre-existing" + lacks)
	case lasted >= grace:
		return surely("the finding never cleared" + lacks)
	}
	return perhaps("the finding had not cleared after %s, and the entry waits for %s",
		text.Duration(lasted), text.Duration(grace))
}

// Lengths returns the shortest and the longest reading of a finding's length.
func Lengths(f *result.Finding) (shortest, longest time.Duration) {
	if f.Elapsed == nil {
		return f.Duration(), f.Duration()
	}
	// A bogus timestamp can make a finding as long as a duration gets.
	seconds := func(n int64) time.Duration {
		return time.Duration(min(n, math.MaxInt64/int64(time.Second))) * time.Second
	}
	return seconds(f.Elapsed.MinSeconds), seconds(f.Elapsed.MaxSeconds)
}

func (e *Entry) missesDuration(f *result.Finding) miss {
	shortest, longest := Lengths(f)
	if e.MaxDuration == 0 || longest <= e.MaxDuration {
		return miss{}
	}
	lasted, allowed := text.Duration(shortest), text.Duration(e.MaxDuration)
	if shortest <= e.MaxDuration {
		return perhaps("the finding lasted %s to %s, and the entry allows %s (a fuller recording would tell)",
			lasted, text.Duration(longest), allowed)
	}
	if lasted == allowed {
		lasted = "just over " + lasted
	} else if shortest < longest {
		lasted = "at least " + lasted
	}
	return surely("the finding lasted %s, and the entry allows %s", lasted, allowed)
}

func (e *Entry) missesPeriod(f *result.Finding) miss {
	if e.During == DuringUpgrade && f.OutsideUpgrade {
		return surely("the entry is for upgrades, and the finding touches no upgrade window")
	}
	if e.During == DuringUpgrade && f.PerhapsOutsideUpgrade {
		return perhaps("the entry is for upgrades, and one may have been under way " +
			"(the ClusterVersion, with pools or nodes, would tell)")
	}
	return miss{}
}

func (e *Entry) missesExpiry(f *result.Finding) miss {
	// A pre-existing condition may be months old; dated by its start, it would
	// keep an entry alive for good.
	date := f.From
	if f.PreExisting {
		date = f.To
	}
	if !e.ExpiredAt(date) {
		return miss{}
	}
	return surely("the entry expired after %s, and the finding is of %s",
		e.Expires.Format(time.DateOnly), date.UTC().Format(time.DateOnly))
}

func (e *Entry) missesReleases(releases []string) miss {
	if len(e.Releases) == 0 {
		return miss{}
	}
	outside := slices.DeleteFunc(slices.Clone(releases), e.Releases.Contains)
	if len(releases) > 0 && len(outside) == 0 {
		return miss{}
	}
	return mismatch("release", e.Releases.String(), outside)
}

// missesCluster is content with any one of the actual values, as a cluster can
// mix architectures.
func missesCluster(kind string, wanted []string, actual ...string) miss {
	isWanted := func(name string) bool { return slices.Contains(wanted, name) }
	if len(wanted) == 0 || slices.ContainsFunc(actual, isWanted) {
		return miss{}
	}
	return mismatch(kind, strings.Join(wanted, " or "), actual)
}

// mismatch is about a fact of the cluster. Each kind is also the name of a flag.
func mismatch(kind, wanted string, actual []string) miss {
	wanted = text.Line(wanted, maxQuoted)
	if got := strings.Join(actual, " and "); got != "" {
		return surely("the entry is for %s, and the %s is %s", wanted, kind, text.Line(got, maxQuoted))
	}
	return perhaps("the entry is for %s, and the %s is unknown (check --%[2]s gives it)", wanted, kind)
}
