package obstacle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// retryPause is how long the cluster-version operator may say nothing of a manifest
// between two attempts at it. It backs off for some minutes.
const retryPause = 4 * time.Minute

type clusterVersion = recording.ClusterVersion

func failing(v *clusterVersion) recording.Condition  { return v.Failing }
func accepted(v *clusterVersion) recording.Condition { return v.ReleaseAccepted }

func (t *finder) findInRelease() {
	requested := func(v *clusterVersion) string {
		return cmp.Or(cvomessage.Release(v.ReleaseAccepted.Message), v.Requested, "unknown")
	}
	refused := func(v *clusterVersion) bool { return v.ReleaseAccepted.Status == recording.False }
	for _, s := range t.versionStretches(refused, requested) {
		c := s.Last.ReleaseAccepted
		t.add(result.ObstacleRelease, requested(s.Last), rankRefusedRelease, s.Since(accepted).Period,
			cmp.Or(c.Reason, "NotAccepted"), saying("is not accepted", c.Message)).apart = true
	}
	if v := t.Version; v != nil && v.Invalid.Status == recording.True {
		t.add(result.ObstacleRelease, target(v), rankRefusedRelease, t.since(v.Invalid.Since),
			cmp.Or(v.Invalid.Reason, "Invalid"), saying("has an Invalid ClusterVersion", v.Invalid.Message))
	}
	t.findRejectedManifests()
	t.findFailingReleases()
	t.findPartialReleases()
}

// versionStretches ends a stretch where what it is about changes.
func (t *finder) versionStretches(
	holds func(*clusterVersion) bool, about func(*clusterVersion) string,
) []sight.Stretch[clusterVersion] {
	same := func(a, b *clusterVersion) bool { return about(a) == about(b) }
	return t.Sight.Versions.Stretches(t.lastSeen(recording.KindClusterVersion), holds, same)
}

// target names the release that the cluster is at, or is working towards.
func target(v *clusterVersion) string {
	if len(v.History) == 0 {
		return "unknown"
	}
	return cmp.Or(v.History[0].Version, v.History[0].Image, "unknown")
}

func isFailing(v *clusterVersion) bool { return v.Failing.Status == recording.True }

func (t *finder) findRejectedManifests() {
	latest := map[string]*badState{}
	for _, s := range t.versionStretches(isFailing, func(v *clusterVersion) string { return v.Failing.Message }) {
		when, reason := s.Since(failing).Period, cmp.Or(s.Last.Failing.Reason, "UpdatePayloadFailed")
		for _, manifest := range cvomessage.Manifests(s.Last.Failing.Message) {
			key, message := manifest.Kind+" "+manifest.Name, saying("cannot be applied", manifest.Error)
			if last := latest[key]; last != nil && when.From.Sub(last.To) <= retryPause {
				last.To, last.Open, last.reason, last.message = when.To, when.Open, reason, message
			} else {
				latest[key] = t.add(result.ObstacleManifest, manifest.Name, rankManifest, when, reason, message)
			}
		}
	}
}

// findFailingReleases leaves out the failures that are a manifest's, which has its own name,
// and those that only repeat an operator's where the release has none.
func (t *finder) findFailingReleases() {
	otherwise := func(v *clusterVersion) bool { return isFailing(v) && len(cvomessage.Manifests(v.Failing.Message)) == 0 }
	for _, s := range t.versionStretches(otherwise, target) {
		c := s.Last.Failing
		repeated := func(name string) bool {
			o := t.Operator(name)
			return o != nil && o.Available.When().Or(o.Degraded.When()).Sure.Overlaps(s.Span)
		}
		ofOperator := strings.HasPrefix(c.Reason, "ClusterOperator") && slices.ContainsFunc(wordsOf(c.Message), repeated)
		if target(s.Last) != "unknown" || !ofOperator {
			t.add(result.ObstacleRelease, target(s.Last), rankReleaseFailing, s.Since(failing).Period,
				cmp.Or(c.Reason, "Failing"), saying("is Failing", c.Message))
		}
	}
}

// findPartialReleases adds the installation, or else the earlier updates, that the cluster has yet to get over.
func (t *finder) findPartialReleases() {
	if t.Version == nil || len(t.Version.History) == 0 || t.Version.History[0].Completed ||
		len(t.Sight.Missing) > 0 { // Their completion may be among those events.
		return
	}
	history, to := t.Version.History, target(t.Version)
	add := func(entry recording.HistoryEntry, r rank, reason, message string) {
		when := t.since(cmp.Or(entry.Started, t.From))
		t.add(result.ObstacleRelease, cmp.Or(entry.Version, "unknown"), r, when, reason, message)
	}
	switch whole := slices.IndexFunc(history, func(entry recording.HistoryEntry) bool { return entry.Completed }); {
	case len(history) == 1:
		add(history[0], rankRefusedRelease, "InstallIncomplete", "has not finished installing")
	case whole < 0:
		add(history[len(history)-1], rankRefusedRelease, "InstallIncomplete",
			"never finished installing, and the update to "+to+" began on top of it")
	default:
		for _, entry := range history[1:whole] {
			add(entry, rankEarlierRelease, "UpdateIncomplete",
				"never completed before the update to "+to+" began; the last that did was "+history[whole].Version)
		}
	}
}
