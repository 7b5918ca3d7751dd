package recording

import (
	"cmp"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Meta identifies an object.
type Meta struct {
	Name      string    `json:"name"`
	Namespace string    `json:"namespace,omitempty"`
	UID       string    `json:"uid,omitempty"`
	Created   time.Time `json:"created,omitzero"`
}

// Condition is a status condition. The zero value is one that is not reported.
type Condition struct {
	Status  Status `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Since is lastTransitionTime: whole seconds, on its writer's clock.
	Since time.Time `json:"since,omitzero"`
}

// Status is a condition's status, or empty where it is not reported.
type Status string

// The statuses of a reported condition.
const (
	True    Status = "True"
	False   Status = "False"
	Unknown Status = "Unknown"
)

// Operator is a ClusterOperator.
type Operator struct {
	Meta
	// Payload is set by a release annotation or a ClusterVersion owner.
	Payload     bool      `json:"payload,omitzero"`
	Available   Condition `json:"available,omitzero"`
	Progressing Condition `json:"progressing,omitzero"`
	Degraded    Condition `json:"degraded,omitzero"`
	// Conditions are all those of other types, such as Upgradeable, sorted by type.
	Conditions []TypedCondition `json:"conditions,omitempty"`
	// AllConditions is set if a condition that is not here was not reported. Logs and
	// the first recordings have only the three above, and a writer keeps only so many.
	AllConditions bool `json:"allConditions,omitzero"`
	// Versions is sorted by name.
	Versions []Version `json:"versions,omitempty"`
	// Namespaces, sorted, come from relatedObjects.
	Namespaces []string `json:"namespaces,omitempty"`
}

// TypedCondition is a condition with its type.
type TypedCondition struct {
	Type string `json:"type"`
	Condition
}

// Condition returns the condition of a type, or the zero Condition.
func (o *Operator) Condition(conditionType string) Condition {
	switch conditionType {
	case string(configv1.OperatorAvailable):
		return o.Available
	case string(configv1.OperatorProgressing):
		return o.Progressing
	case string(configv1.OperatorDegraded):
		return o.Degraded
	}
	for _, c := range o.Conditions {
		if c.Type == conditionType {
			return c.Condition
		}
	}
	return Condition{}
}

// Version is an entry of a ClusterOperator's status.versions.
type Version struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Version returns the named entry, or "".
func (o *Operator) Version(name string) string {
	for _, v := range o.Versions {
		if v.Name == name {
			return v.Version
		}
	}
	return ""
}

// ClusterVersion is the cluster-version operator's status.
type ClusterVersion struct {
	Meta
	ClusterID string `json:"clusterID,omitempty"`
	// History has the newest entry first.
	History         []HistoryEntry `json:"history,omitempty"`
	Progressing     Condition      `json:"progressing,omitzero"`
	Failing         Condition      `json:"failing,omitzero"`
	ReleaseAccepted Condition      `json:"releaseAccepted,omitzero"`
	Upgradeable     Condition      `json:"upgradeable,omitzero"`
	Invalid         Condition      `json:"invalid,omitzero"`
	// Overridden is set if spec.overrides takes an object out of its hands.
	Overridden bool `json:"overridden,omitzero"`
	// Risks are those that keep an update from being recommended for this cluster.
	Risks []Risk `json:"risks,omitempty"`
	// Requested is the version in spec.desiredUpdate, or its image if it has none.
	Requested string `json:"requested,omitempty"`
	// MultiArch is set if the desired release is one for all architectures.
	MultiArch bool `json:"multiArch,omitzero"`
}

// Risk is a known one of the update to Version.
type Risk struct {
	Version string `json:"version"`
	Name    string `json:"name"`
	Message string `json:"message,omitempty"`
}

// HistoryEntry is one release that the cluster was asked to run.
type HistoryEntry struct {
	Version string `json:"version"`
	Image   string `json:"image,omitempty"`
	// Completed is the state Completed, as opposed to Partial.
	Completed bool      `json:"completed,omitzero"`
	Started   time.Time `json:"started,omitzero"`
	// Ended is completionTime, which a superseded entry has too.
	Ended time.Time `json:"ended,omitzero"`
}

// Infrastructure is the cluster's shape.
type Infrastructure struct {
	Meta
	ControlPlaneTopology   string `json:"controlPlaneTopology,omitempty"`
	InfrastructureTopology string `json:"infrastructureTopology,omitempty"`
	Platform               string `json:"platform,omitempty"`
}

// Node is a Node, less everything that a heartbeat changes.
type Node struct {
	Meta
	ControlPlane bool      `json:"controlPlane,omitzero"`
	Architecture string    `json:"architecture,omitempty"`
	Ready        Condition `json:"ready,omitzero"`
	Cordoned     bool      `json:"cordoned,omitzero"`
	BootID       string    `json:"bootID,omitempty"`
	// DiskPressure and NetworkUnavailable are kept only while they are not False.
	DiskPressure       Condition `json:"diskPressure,omitzero"`
	NetworkUnavailable Condition `json:"networkUnavailable,omitzero"`
	// CordonedSince is from the taint that follows a cordon. It dates one that nobody saw.
	CordonedSince time.Time `json:"cordonedSince,omitzero"`
	// The machine-config daemon's annotations.
	ConfigState   string `json:"configState,omitempty"`
	CurrentConfig string `json:"currentConfig,omitempty"`
	DesiredConfig string `json:"desiredConfig,omitempty"`
	// ConfigReason says why ConfigState is Degraded or Unreconcilable.
	ConfigReason string `json:"configReason,omitempty"`
	// Draining is set while a requested drain has not been carried out.
	Draining bool `json:"draining,omitzero"`
}

// Pool returns the name of the node's pool, which is in that of its configuration:
// rendered-POOL-HASH. It is "" for a node that machine-config does not manage.
func (n *Node) Pool() string {
	name, rendered := strings.CutPrefix(n.DesiredConfig, "rendered-")
	hash := strings.LastIndexByte(name, '-')
	switch {
	case rendered && hash > 0:
		return name[:hash]
	case n.DesiredConfig == "":
		return ""
	case n.ControlPlane:
		return "master"
	}
	return "worker"
}

// Pool is a MachineConfigPool.
type Pool struct {
	Meta
	Paused bool `json:"paused,omitzero"`
	// Machines is nil where machineCount is absent, which is not an empty pool.
	Machines        *int      `json:"machines,omitzero"`
	UpdatedMachines int       `json:"updatedMachines,omitzero"`
	Updated         Condition `json:"updated,omitzero"`
	Updating        Condition `json:"updating,omitzero"`
	Degraded        Condition `json:"degraded,omitzero"`
	NodeDegraded    Condition `json:"nodeDegraded,omitzero"`
	RenderDegraded  Condition `json:"renderDegraded,omitzero"`
	// BuildDegraded is ImageBuildDegraded.
	BuildDegraded Condition `json:"buildDegraded,omitzero"`
	// Required is set if it is labelled as one that machine-config waits for.
	Required bool `json:"required,omitzero"`
	// MaxUnavailable is a number or a percentage. Empty means 1.
	MaxUnavailable string `json:"maxUnavailable,omitempty"`
}

// AtOnce is how many nodes the pool updates at once. machine-config rounds a
// percentage down, but never below one.
func (p *Pool) AtOnce() int {
	limit := intstr.Parse(cmp.Or(p.MaxUnavailable, "1"))
	count, err := intstr.GetScaledValueFromIntOrPercent(&limit, *cmp.Or(p.Machines, new(0)), false)
	if err != nil {
		return 1
	}
	return max(count, 1)
}

// Pod is a pod in an operator's namespace that is in trouble, or has just left
// it (no Troubles). Healthy pods are not recorded.
type Pod struct {
	Meta
	Node string `json:"node,omitempty"`
	// NonCritical is set when the owning workload is annotated so.
	NonCritical bool      `json:"nonCritical,omitzero"`
	Troubles    []Trouble `json:"troubles,omitempty"`
}

// Trouble is one thing wrong with a pod. It lasts for as long as the pod's
// events list the same Kind and Container.
type Trouble struct {
	Kind      TroubleKind `json:"kind"`
	Container string      `json:"container,omitempty"`
	// Reason is Kubernetes' own word, such as CrashLoopBackOff or Evicted.
	Reason   string `json:"reason"`
	Restarts int    `json:"restarts,omitzero"`
	// LastTermination is why the container last ended, such as OOMKilled.
	LastTermination string `json:"lastTermination,omitempty"`
	// Since and Until date the trouble where the events' own times would not:
	// it began before it could be told from normal behaviour, or, for Until, it
	// turned out to have ended earlier. A Trouble with Until set is over.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// TroubleKind classifies a Trouble.
type TroubleKind string

// The kinds of trouble.
const (
	CrashLoop     TroubleKind = "crash-loop"
	ImagePull     TroubleKind = "image-pull"
	Unschedulable TroubleKind = "unschedulable"
	Terminating   TroubleKind = "stuck-terminating"
	Failed        TroubleKind = "failed"
	// Evicted is no fault of the pod's: a drain has asked it to go.
	Evicted TroubleKind = "evicted"
)
