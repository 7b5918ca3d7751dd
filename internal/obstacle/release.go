package obstacle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// retryPause is how long the cluster-version operator may say nothing of a manifest
// between two attempts at it. It backs off for some minutes.
const retryPause = 4 * time.Minute

type clusterVersion = recording.ClusterVersion

func failing(v *clusterVersion) recording.Condition  { return v.Failing }
func accepted(v *clusterVersion) recording.Condition { return v.ReleaseAccepted }

func (t *finder) releaseStates() []badState {
	return slices.Concat(t.refusedReleases(), t.invalid(), t.rejectedManifests(), t.failingReleases(),
		t.partialReleases())
}

func (t *finder) invalid() []badState {
	if t.Version == nil || t.Version.Invalid.Status != recording.True {
		return nil
	}
	c := t.Version.Invalid
	return []badState{t.now(c.Since, rankRefusedRelease, result.ObstacleRelease, target(t.Version),
		cmp.Or(c.Reason, "Invalid"), saying("has an Invalid ClusterVersion", c.Message))}
}

func (t *finder) versionStretches(
	holds func(*clusterVersion) bool, same func(a, b *clusterVersion) bool,
) []sight.Stretch[clusterVersion] {
	return t.Sight.Versions.Stretches(t.lastSeen(recording.KindClusterVersion), holds, same)
}

// target names the release that the cluster is at, or is working towards.
func target(v *clusterVersion) string {
	if len(v.History) == 0 {
		return "unknown"
	}
	return cmp.Or(v.History[0].Version, v.History[0].Image, "unknown")
}

func (t *finder) refusedReleases() []badState {
	requested := func(v *clusterVersion) string {
		return cmp.Or(cvomessage.Release(v.ReleaseAccepted.Message), v.Requested, "unknown")
	}
	refused := func(v *clusterVersion) bool { return v.ReleaseAccepted.Status == recording.False }
	var states []badState
	sameRelease := func(a, b *clusterVersion) bool { return requested(a) == requested(b) }
	for _, s := range t.versionStretches(refused, sameRelease) {
		c := s.Last.ReleaseAccepted
		states = append(states, badState{
			Span: s.Since(accepted).Span, open: s.Open, apart: true, rank: rankRefusedRelease,
			kind: result.ObstacleRelease, name: requested(s.Last),
			reason: cmp.Or(c.Reason, "NotAccepted"), message: saying("is not accepted", c.Message),
		})
	}
	return states
}

func isFailing(v *clusterVersion) bool { return v.Failing.Status == recording.True }

func (t *finder) rejectedManifests() []badState {
	var states []badState
	latest := map[string]int{}
	sameWords := func(a, b *clusterVersion) bool { return a.Failing.Message == b.Failing.Message }
	for _, s := range t.versionStretches(isFailing, sameWords) {
		for _, manifest := range cvomessage.Manifests(s.Last.Failing.Message) {
			state := badState{
				Span: s.Since(failing).Span, open: s.Open, rank: rankManifest,
				kind: result.ObstacleManifest, name: manifest.Name,
				reason:  cmp.Or(s.Last.Failing.Reason, "UpdatePayloadFailed"),
				message: saying("cannot be applied", manifest.Error),
			}
			key := manifest.Kind + " " + manifest.Name
			i, known := latest[key]
			if known && state.From.Sub(states[i].To) <= retryPause {
				state.From = states[i].From
				states[i] = state
				continue
			}
			latest[key] = len(states)
			states = append(states, state)
		}
	}
	return states
}

// failingReleases leaves out the failures that are a manifest's, which has its own name,
// and those that only repeat an operator's where the release has none.
func (t *finder) failingReleases() []badState {
	otherwise := func(v *clusterVersion) bool {
		return isFailing(v) && len(cvomessage.Manifests(v.Failing.Message)) == 0
	}
	var states []badState
	for _, s := range t.versionStretches(otherwise, func(a, b *clusterVersion) bool { return target(a) == target(b) }) {
		c := s.Last.Failing
		repeated := func(o *timeline.Operator) bool {
			return strings.Contains(c.Message, " "+o.Name) &&
				o.Available.When().Or(o.Degraded.When()).Sure.Overlaps(s.Span)
		}
		if target(s.Last) == "unknown" && strings.HasPrefix(c.Reason, "ClusterOperator") &&
			slices.ContainsFunc(t.Operators, repeated) {
			continue
		}
		states = append(states, badState{
			Span: s.Since(failing).Span, open: s.Open, rank: rankReleaseFailing,
			kind: result.ObstacleRelease, name: target(s.Last),
			reason: cmp.Or(c.Reason, "Failing"), message: saying("is Failing", c.Message),
		})
	}
	return states
}

// partialReleases returns the installation, or else the earlier updates, that the
// cluster has yet to get over.
func (t *finder) partialReleases() []badState {
	if t.Version == nil || len(t.Version.History) == 0 || t.Version.History[0].Completed ||
		len(t.Sight.Missing()) > 0 { // Their completion may be among those events.
		return nil
	}
	history := t.Version.History
	partial := func(entry recording.HistoryEntry, r rank, reason, message string) badState {
		name := cmp.Or(entry.Version, "unknown")
		return t.now(cmp.Or(entry.Started, t.From), r, result.ObstacleRelease, name, reason, message)
	}
	to := cmp.Or(history[0].Version, history[0].Image, "another release")
	whole := slices.IndexFunc(history, func(entry recording.HistoryEntry) bool { return entry.Completed })
	if whole < 0 {
		message := "has not finished installing"
		if len(history) > 1 {
			message = "never finished installing, and the update to " + to + " began on top of it"
		}
		return []badState{partial(history[len(history)-1], rankRefusedRelease, "InstallIncomplete", message)}
	}
	var states []badState
	for _, entry := range history[1:whole] {
		message := fmt.Sprintf("never completed before the update to %s began; the last that did was %s",
			to, history[whole].Version)
		states = append(states, partial(entry, rankEarlierRelease, "UpdateIncomplete", message))
	}
	return states
}
