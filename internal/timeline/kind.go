package timeline

import (
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// KindOf tells a rollback and a move to multi-arch from an ordinary update, for which it returns "".
func (t *Timeline) KindOf(u *Upgrade) result.UpgradeKind {
	if u.ToVersion == "" {
		return ""
	}
	if u.SameVersion() {
		if t.goesMultiArch(u) {
			return result.MultiArch
		}
		return ""
	}
	from, fromErr := version.ParseSemantic(u.FromVersion)
	to, toErr := version.ParseSemantic(u.ToVersion)
	// Builds of one version, such as nightlies and candidates, have no order among them.
	older := fromErr == nil && toErr == nil && to.WithPreRelease("0").LessThan(from.WithPreRelease("0"))
	if older || u.ToVersion == u.FromVersion {
		return result.Rollback
	}
	return ""
}

// goesMultiArch takes a new image of the same version for a move to multi-arch, which
// is the only such update that is offered, unless the cluster says otherwise.
func (t *Timeline) goesMultiArch(u *Upgrade) bool {
	isMulti := func(v *recording.ClusterVersion) bool {
		return v.MultiArch || cvomessage.Architecture(v.ReleaseAccepted.Message) == "Multi"
	}
	first, end := u.firstRevision, t.Sight.Versions.Index(u.End)+1
	during := t.Sight.Versions[first:max(first+1, end)]
	if during.Ever(isMulti) {
		return true
	}
	last := during.Last()
	return last != nil && cvomessage.Architecture(last.ReleaseAccepted.Message) == ""
}
