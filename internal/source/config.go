package source

import (
	"cmp"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
		Invalid:         configCondition(cv.Status.Conditions, "Invalid"),
		MultiArch:       cv.Status.Desired.Architecture == configv1.ClusterVersionArchitectureMulti,
	}
	v.Overridden = slices.ContainsFunc(cv.Spec.Overrides, func(o configv1.ComponentOverride) bool { return o.Unmanaged })
	for i := range cv.Status.ConditionalUpdates {
		v.Risks = append(v.Risks, risks(&cv.Status.ConditionalUpdates[i])...)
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

// maxRisk bounds a risk's message, which every state of the ClusterVersion repeats.
const maxRisk = 300

// risks returns those of an update that is not recommended. It lists all that are known,
// and its Recommended condition names or quotes those that apply to this cluster.
func risks(update *configv1.ConditionalUpdate) []recording.Risk {
	recommended := cmp.Or(apimeta.FindStatusCondition(update.Conditions, "Recommended"), &metav1.Condition{})
	if recommended.Status == metav1.ConditionTrue {
		return nil
	}
	reduce := func(name, message, url string) recording.Risk {
		return recording.Risk{
			Version: text.Clean(update.Release.Version, maxType), Name: text.Clean(name, maxType),
			Message: strings.TrimSpace(text.Clean(message, maxRisk) + " " + text.Clean(url, maxRisk)),
		}
	}
	var known, applying []recording.Risk
	for _, r := range update.Risks {
		risk := reduce(r.Name, r.Message, r.URL)
		known = append(known, risk)
		if r.Name == recommended.Reason || strings.Contains(recommended.Message, r.Message) {
			applying = append(applying, risk)
		}
	}
	switch {
	case len(applying) > 0:
		return applying
	case len(known) > 0:
		return known
	}
	return []recording.Risk{reduce(cmp.Or(recommended.Reason, "Unknown"), recommended.Message, "")}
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
