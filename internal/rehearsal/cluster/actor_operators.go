package cluster

import (
	"context"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Shorthands for scripts.
const (
	Available   = configv1.OperatorAvailable
	Progressing = configv1.OperatorProgressing
	Degraded    = configv1.OperatorDegraded

	True    = configv1.ConditionTrue
	False   = configv1.ConditionFalse
	Unknown = configv1.ConditionUnknown
)

const payloadAnnotation = "include.release.openshift.io/self-managed-high-availability"

// CreateOperator creates a payload operator as the CVO does: with no status.
func (a *Actor) CreateOperator(name string) {
	a.createOperator(metav1.ObjectMeta{Name: name, Annotations: map[string]string{payloadAnnotation: "true"}})
}

// CreateAddOn creates a healthy operator outside the payload, with its own version.
func (a *Actor) CreateAddOn(name, version string) {
	a.createOperator(metav1.ObjectMeta{Name: name})
	a.ReportHealthy(name, version)
}

func (a *Actor) createOperator(meta metav1.ObjectMeta) {
	a.step("creating ClusterOperator "+meta.Name, func(ctx context.Context) error {
		operator := &configv1.ClusterOperator{ObjectMeta: meta}
		_, err := a.server.Config.ClusterOperators().Create(ctx, operator, metav1.CreateOptions{})
		return err
	})
}

// DeleteOperator deletes an operator.
func (a *Actor) DeleteOperator(name string) {
	a.step("deleting ClusterOperator "+name, func(ctx context.Context) error {
		return a.server.Config.ClusterOperators().Delete(ctx, name, metav1.DeleteOptions{})
	})
}

// EditOperator changes an operator's status in one write, as does every method
// that takes one operator.
func (a *Actor) EditOperator(name string, change func(*configv1.ClusterOperatorStatus)) {
	client := a.server.Config.ClusterOperators()
	edit(a, "ClusterOperator", name, client.Get, client.UpdateStatus, func(co *configv1.ClusterOperator) {
		change(&co.Status)
	})
}

// ReportHealthy makes an operator Available, not Progressing, not Degraded and at a version.
func (a *Actor) ReportHealthy(name, version string) { a.reportHealthy(name, version, metav1.Now()) }

func (a *Actor) reportHealthy(name, version string, since metav1.Time) {
	a.EditOperator(name, func(s *configv1.ClusterOperatorStatus) {
		setCondition(&s.Conditions, since, Available, True, "AsExpected", "")
		setCondition(&s.Conditions, since, Progressing, False, "AsExpected", "")
		setCondition(&s.Conditions, since, Degraded, False, "AsExpected", "")
		setVersions(s, name, configv1.Release{Version: version, Image: releaseImage(version)})
	})
}

// SetCondition sets one condition. Its lastTransitionTime moves only with its status.
func (a *Actor) SetCondition(name string,
	condition configv1.ClusterStatusConditionType, status configv1.ConditionStatus, reason, message string,
) {
	a.EditOperator(name, func(s *configv1.ClusterOperatorStatus) {
		setCondition(&s.Conditions, metav1.Now(), condition, status, reason, message)
	})
}

// Flip turns a condition from its healthy status: Available False, any other True.
func (a *Actor) Flip(name string, condition configv1.ClusterStatusConditionType, reason, message string) {
	status := True
	if condition == Available {
		status = False
	}
	a.SetCondition(name, condition, status, reason, message)
}

// Recover undoes Flip.
func (a *Actor) Recover(name string, condition configv1.ClusterStatusConditionType) {
	status := False
	if condition == Available {
		status = True
	}
	a.SetCondition(name, condition, status, "AsExpected", "")
}

// Blip flips a condition and recovers it with the very next write.
func (a *Actor) Blip(name string, condition configv1.ClusterStatusConditionType, reason, message string) {
	a.Flip(name, condition, reason, message)
	a.Recover(name, condition)
}

// SetNamespaces makes these an operator's related objects, and creates those that are missing.
func (a *Actor) SetNamespaces(name string, namespaces ...string) {
	var related []configv1.ObjectReference
	for _, namespace := range namespaces {
		a.CreateNamespace(namespace)
		related = append(related, configv1.ObjectReference{Resource: "namespaces", Name: namespace})
	}
	a.EditOperator(name, func(s *configv1.ClusterOperatorStatus) { s.RelatedObjects = related })
}

// versionsAt is what an operator reports once it has rolled a release out.
// machine-config's operator-image is its own component's, and never the release's.
func versionsAt(operator string, release configv1.Release) []configv1.OperandVersion {
	versions := []configv1.OperandVersion{{Name: "operator", Version: release.Version}}
	if operator == "machine-config" {
		image := pullSpec("component", release.Image)
		versions = append(versions, configv1.OperandVersion{Name: "operator-image", Version: image})
	}
	return versions
}

func setVersions(s *configv1.ClusterOperatorStatus, operator string, release configv1.Release) {
	for _, v := range versionsAt(operator, release) {
		setVersion(s, v.Name, v.Version)
	}
}

func setVersion(s *configv1.ClusterOperatorStatus, operand, version string) {
	s.Versions = slices.DeleteFunc(s.Versions, func(v configv1.OperandVersion) bool { return v.Name == operand })
	s.Versions = append(s.Versions, configv1.OperandVersion{Name: operand, Version: version})
}

func setCondition(all *[]configv1.ClusterOperatorStatusCondition, now metav1.Time,
	condition configv1.ClusterStatusConditionType, status configv1.ConditionStatus, reason, message string,
) {
	next := configv1.ClusterOperatorStatusCondition{
		Type:               condition,
		Status:             status,
		Reason:             reason,
		Message:            message,
		LastTransitionTime: now,
	}
	for i, old := range *all {
		if old.Type == condition {
			if old.Status == status {
				next.LastTransitionTime = old.LastTransitionTime
			}
			(*all)[i] = next
			return
		}
	}
	*all = append(*all, next)
}
