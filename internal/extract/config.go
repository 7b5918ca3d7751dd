package extract

import (
	"cmp"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

func operator(co *configv1.ClusterOperator) Object {
	o := &recording.Operator{
		Meta:        meta(&co.ObjectMeta),
		Payload:     inPayload(co),
		Available:   configCondition(co.Status.Conditions, configv1.OperatorAvailable),
		Progressing: configCondition(co.Status.Conditions, configv1.OperatorProgressing),
		Degraded:    configCondition(co.Status.Conditions, configv1.OperatorDegraded),
	}
	for _, v := range co.Status.Versions {
		o.Versions = append(o.Versions, recording.Version{Name: v.Name, Version: v.Version})
	}
	slices.SortStableFunc(o.Versions, func(a, b recording.Version) int { return cmp.Compare(a.Name, b.Name) })
	for _, related := range co.Status.RelatedObjects {
		if related.Resource == "namespaces" && related.Name != "" {
			o.Namespaces = append(o.Namespaces, related.Name)
		}
	}
	slices.Sort(o.Namespaces)
	o.Namespaces = slices.Compact(o.Namespaces)
	return object(&co.ObjectMeta, recording.Event{Operator: o})
}

func inPayload(co *configv1.ClusterOperator) bool {
	for key := range co.Annotations {
		if strings.HasPrefix(key, "include.release.openshift.io/") || strings.HasPrefix(key, "exclude.release.openshift.io/") {
			return true
		}
	}
	for _, owner := range co.OwnerReferences {
		if owner.Kind == string(recording.KindClusterVersion) {
			return true
		}
	}
	return false
}

func clusterVersion(cv *configv1.ClusterVersion) Object {
	v := &recording.ClusterVersion{
		Meta:            meta(&cv.ObjectMeta),
		Progressing:     configCondition(cv.Status.Conditions, configv1.OperatorProgressing),
		Failing:         configCondition(cv.Status.Conditions, "Failing"),
		ReleaseAccepted: configCondition(cv.Status.Conditions, "ReleaseAccepted"),
	}
	for _, h := range cv.Status.History {
		entry := recording.HistoryEntry{
			Version:   h.Version,
			Image:     h.Image,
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

func configCondition(all []configv1.ClusterOperatorStatusCondition, want configv1.ClusterStatusConditionType) recording.Condition {
	for _, c := range all {
		if c.Type == want {
			return Condition(string(c.Status), c.Reason, c.Message, c.LastTransitionTime.Time)
		}
	}
	return recording.Condition{}
}
