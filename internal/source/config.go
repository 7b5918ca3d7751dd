package source

import (
	"cmp"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

func clusterVersion(cv *configv1.ClusterVersion) Object {
	v := &recording.ClusterVersion{
		Meta:            meta(&cv.ObjectMeta),
		ClusterID:       string(cv.Spec.ClusterID),
		Progressing:     configCondition(cv.Status.Conditions, configv1.OperatorProgressing),
		Failing:         configCondition(cv.Status.Conditions, "Failing"),
		ReleaseAccepted: configCondition(cv.Status.Conditions, "ReleaseAccepted"),
		Upgradeable:     configCondition(cv.Status.Conditions, configv1.OperatorUpgradeable),
		MultiArch:       cv.Status.Desired.Architecture == configv1.ClusterVersionArchitectureMulti,
	}
	if update := cv.Spec.DesiredUpdate; update != nil {
		v.Requested = text.Clean(cmp.Or(update.Version, update.Image), maxReason)
		v.MultiArch = v.MultiArch || update.Architecture == configv1.ClusterVersionArchitectureMulti
	}
	for _, h := range cv.Status.History {
		entry := recording.HistoryEntry{
			Version:   text.Clean(h.Version, maxReason),
			Image:     text.Clean(h.Image, maxReason),
			Completed: h.State == configv1.CompletedUpdate,
			Started:   h.StartedTime.UTC(),
		}
		if h.CompletionTime != nil {
			entry.Ended = h.CompletionTime.UTC()
		}
		v.History = append(v.History, entry)
	}
	return object(&cv.ObjectMeta, recording.Event{ClusterVersion: v})
}

func infrastructure(infra *configv1.Infrastructure) Object {
	i := &recording.Infrastructure{
		Meta:                   meta(&infra.ObjectMeta),
		ControlPlaneTopology:   string(infra.Status.ControlPlaneTopology),
		InfrastructureTopology: string(infra.Status.InfrastructureTopology),
		Platform:               string(infra.Status.Platform), //nolint:staticcheck // Old clusters have only this field.
	}
	if status := infra.Status.PlatformStatus; status != nil && status.Type != "" {
		i.Platform = string(status.Type)
	}
	return object(&infra.ObjectMeta, recording.Event{Infrastructure: i})
}

func configCondition(
	all []configv1.ClusterOperatorStatusCondition, want configv1.ClusterStatusConditionType,
) recording.Condition {
	for _, c := range all {
		if c.Type == want {
			return Condition(string(c.Status), c.Reason, c.Message, c.LastTransitionTime.Time)
		}
	}
	return recording.Condition{}
}
