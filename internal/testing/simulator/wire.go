package simulator

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

const (
	configAPI         = "config.openshift.io/v1"
	payloadAnnotation = "include.release.openshift.io/self-managed-high-availability"
	daemonAnnotation  = "machineconfiguration.openshift.io/"
)

var apiVersions = map[kind]string{
	kindVersion:        configAPI,
	kindOperator:       configAPI,
	kindInfrastructure: configAPI,
	kindNode:           "v1",
	kindPool:           "machineconfiguration.openshift.io/v1",
	kindPod:            "v1",
	kindBudget:         "policy/v1",
}

// wireObject is an object of any kind as the API server sends it. Each kind sets its own fields.
type wireObject struct {
	APIVersion string     `json:"apiVersion"`
	Kind       kind       `json:"kind"`
	Metadata   wireMeta   `json:"metadata"`
	Spec       wireSpec   `json:"spec"`
	Status     wireStatus `json:"status,omitzero"`
}

type wireMeta struct {
	Annotations     map[string]string `json:"annotations,omitempty"`
	Created         time.Time         `json:"creationTimestamp,omitzero"`
	Deleted         time.Time         `json:"deletionTimestamp,omitzero"`
	Finalizers      []string          `json:"finalizers,omitempty"`
	Generation      int               `json:"generation,omitzero"`
	Labels          map[string]string `json:"labels,omitempty"`
	ManagedFields   []wireManager     `json:"managedFields,omitempty"`
	Name            string            `json:"name,omitempty"`
	Namespace       string            `json:"namespace,omitempty"`
	Owners          []wireOwner       `json:"ownerReferences,omitempty"`
	ResourceVersion string            `json:"resourceVersion"`
	UID             string            `json:"uid,omitempty"`
}

type wireManager struct {
	APIVersion  string          `json:"apiVersion"`
	FieldsType  string          `json:"fieldsType"`
	Fields      json.RawMessage `json:"fieldsV1"`
	Manager     string          `json:"manager"`
	Operation   string          `json:"operation"`
	Subresource string          `json:"subresource,omitempty"`
	Time        time.Time       `json:"time"`
}

type wireSpec struct {
	Configuration wireName `json:"configuration,omitzero"`
	Paused        bool     `json:"paused,omitzero"`
	Unschedulable bool     `json:"unschedulable,omitzero"`

	NodeName     string       `json:"nodeName,omitempty"`
	MinAvailable int          `json:"minAvailable,omitzero"`
	Selector     wireSelector `json:"selector,omitzero"`
}

type wireName struct {
	Name string `json:"name"`
}

type wireStatus struct {
	Conditions []wireCondition     `json:"conditions,omitempty"`
	Versions   []recording.Version `json:"versions,omitempty"`
	Extension  map[string]string   `json:"extension,omitempty"`
	Related    []wireRelated       `json:"relatedObjects,omitempty"`

	Desired wireRelease `json:"desired,omitzero"`
	History []wireEntry `json:"history,omitempty"`

	ControlPlaneTopology   string       `json:"controlPlaneTopology,omitempty"`
	InfrastructureTopology string       `json:"infrastructureTopology,omitempty"`
	PlatformStatus         wirePlatform `json:"platformStatus,omitzero"`

	NodeInfo wireNodeInfo `json:"nodeInfo,omitzero"`

	Configuration       wireName `json:"configuration,omitzero"`
	Machines            *int     `json:"machineCount,omitzero"`
	ObservedGeneration  int      `json:"observedGeneration,omitzero"`
	ReadyMachines       *int     `json:"readyMachineCount,omitzero"`
	UpdatedMachineCount *int     `json:"updatedMachineCount,omitzero"`

	Phase              string `json:"phase,omitempty"`
	CurrentHealthy     int    `json:"currentHealthy,omitzero"`
	DesiredHealthy     int    `json:"desiredHealthy,omitzero"`
	DisruptionsAllowed *int   `json:"disruptionsAllowed,omitzero"`
	ExpectedPods       int    `json:"expectedPods,omitzero"`
}

type wireRelated struct {
	Resource string `json:"resource"`
	Name     string `json:"name"`
}

type wireCondition struct {
	Heartbeat time.Time        `json:"lastHeartbeatTime,omitzero"`
	Since     time.Time        `json:"lastTransitionTime"`
	Message   string           `json:"message,omitempty"`
	Reason    string           `json:"reason,omitempty"`
	Status    recording.Status `json:"status"`
	Type      string           `json:"type"`
}

type wireRelease struct {
	Image   string `json:"image"`
	Version string `json:"version"`
}

type wireEntry struct {
	Ended *time.Time `json:"completionTime"`
	wireRelease
	Started time.Time `json:"startedTime"`
	State   string    `json:"state"`
}

type wirePlatform struct {
	Type string `json:"type"`
}

type wireNodeInfo struct {
	Architecture string `json:"architecture"`
	BootID       string `json:"bootID"`
}

// wire returns a write as the API server sends it.
func (r *Run) wire(w write, managedFields bool) wireObject {
	o, m := w.wire(r), w.identity()
	o.APIVersion, o.Kind = apiVersions[m.kind], m.kind
	o.Metadata.Name, o.Metadata.UID, o.Metadata.Created = m.name, m.uid, r.stamp(m.created)
	o.Metadata.ResourceVersion = strconv.FormatUint(w.revision, 10)
	if managedFields {
		spec, status := json.RawMessage(`{"f:spec":{}}`), json.RawMessage(`{"f:status":{}}`)
		o.Metadata.ManagedFields = []wireManager{
			{o.APIVersion, "FieldsV1", spec, "creator", "Update", "", r.stamp(m.created)},
			{o.APIVersion, "FieldsV1", status, "controller", "Update", "status", r.stamp(w.at)},
		}
	}
	return o
}

// with adds a condition, if it is reported.
func (s wireStatus) with(r *Run, name string, c condition) wireStatus {
	if c.status != "" {
		s.Conditions = append(s.Conditions, wireCondition{
			Since: r.stamp(c.since), Message: c.message, Reason: c.reason, Status: c.status, Type: name,
		})
	}
	return s
}

func (o operator) wire(r *Run) wireObject {
	var w wireObject
	if o.payload {
		w.Metadata.Annotations = map[string]string{payloadAnnotation: "true"}
	}
	w.Status = wireStatus{Versions: o.versions, Extension: o.extension}.
		with(r, "Available", o.available).with(r, "Progressing", o.progressing).with(r, "Degraded", o.degraded)
	w.Status.Related = []wireRelated{{"namespaces", namespaceOf(o.name)}}
	return w
}

func (v clusterVersion) wire(r *Run) wireObject {
	status := wireStatus{Desired: wireRelease{v.history[0].image, v.history[0].version}}.
		with(r, "ReleaseAccepted", v.accepted).with(r, "Failing", v.failing).with(r, "Progressing", v.progressing)
	for _, h := range v.history {
		entry := wireEntry{wireRelease: wireRelease{h.image, h.version}, Started: r.stamp(h.started), State: "Partial"}
		if h.completed {
			entry.State = "Completed"
		}
		if h.ended != 0 {
			entry.Ended = new(r.stamp(h.ended))
		}
		status.History = append(status.History, entry)
	}
	return wireObject{Status: status}
}

func (i infrastructure) wire(*Run) wireObject {
	return wireObject{Status: wireStatus{
		ControlPlaneTopology: i.topology, InfrastructureTopology: i.workers,
		PlatformStatus: wirePlatform{"AWS"},
	}}
}

func (n node) wire(r *Run) wireObject {
	w := wireObject{Spec: wireSpec{Unschedulable: n.cordoned}}
	w.Metadata.Labels = map[string]string{"kubernetes.io/os": "linux", "node-role.kubernetes.io/" + n.role: ""}
	if n.state != "" {
		w.Metadata.Annotations = map[string]string{
			daemonAnnotation + "currentConfig":    n.currentConfig,
			daemonAnnotation + "desiredConfig":    n.desiredConfig,
			daemonAnnotation + "desiredDrain":     n.desiredDrain,
			daemonAnnotation + "lastAppliedDrain": n.appliedDrain,
			daemonAnnotation + "state":            n.state,
		}
	}
	w.Status = wireStatus{NodeInfo: wireNodeInfo{"amd64", n.bootID}}.with(r, "Ready", n.ready)
	w.Status.Conditions[0].Heartbeat = r.stamp(n.heartbeat)
	if n.ready.status != isUnknown {
		w.Status.Conditions[0].Heartbeat = r.stamp(max(n.heartbeat, n.ready.since))
	}
	return w
}

func (p pool) wire(r *Run) wireObject {
	healthy := condition{status: isFalse, since: installed}
	status := wireStatus{
		Configuration: wireName{p.reached}, ObservedGeneration: p.observedGeneration,
		Machines: &p.machines, ReadyMachines: &p.readyMachines, UpdatedMachineCount: &p.updatedMachines,
	}
	return wireObject{
		Metadata: wireMeta{Generation: p.generation},
		Spec:     wireSpec{Configuration: wireName{p.wanted}, Paused: p.paused},
		Status: status.with(r, "NodeDegraded", healthy).with(r, "Degraded", healthy).
			with(r, "Updated", p.updated).with(r, "Updating", p.updating),
	}
}
