// Package apiobject reads the API objects that count, for watch streams and snapshots alike.
package apiobject

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

const kindConfigNode recording.Kind = "MachineConfigNode"

// groups has the kinds that count, by API group.
var groups = map[string][]recording.Kind{
	"":       {recording.KindNode, recording.KindPod},
	"policy": {recording.KindBudget},
	"apps":   {"DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"},

	"config.openshift.io": {recording.KindOperator, recording.KindClusterVersion, recording.KindInfrastructure},

	"machineconfiguration.openshift.io": {recording.KindPool, kindConfigNode},
}

// followed has the kinds whose every state is recorded, with the only name that counts for a singleton.
var followed = map[recording.Kind]string{
	recording.KindOperator: "", recording.KindNode: "", recording.KindPool: "",
	recording.KindClusterVersion: "version", recording.KindInfrastructure: "cluster",
}

// Type is an object's kind and API version, either of which may be missing.
type Type struct {
	Kind       recording.Kind `json:"kind"`
	APIVersion string         `json:"apiVersion"`
}

// TypeOf reads the type of an object's JSON. oc puts that first, and reading the rest takes time.
func TypeOf(object []byte) (t Type, err error) {
	rest, first := bytes.CutPrefix(object, []byte(`{"apiVersion":"`))
	version, rest, _ := bytes.Cut(rest, []byte(`"`))
	rest, second := bytes.CutPrefix(rest, []byte(`,"kind":"`))
	kind, _, _ := bytes.Cut(rest, []byte(`"`))
	if first && second && !slices.Contains(version, '\\') && !slices.Contains(kind, '\\') {
		return Type{recording.Kind(kind), string(version)}, recording.CheckMembers(object)
	}
	err = json.Unmarshal(object, &t, source.Lenient)
	return t, cmp.Or(recording.CheckMembers(object), err)
}

// Counts reports whether Read takes anything from objects of the type.
func (t Type) Counts() bool {
	for group, kinds := range groups {
		if slices.Contains(kinds, t.Kind) {
			return t.APIVersion == "" || group == t.APIVersion[:max(strings.IndexByte(t.APIVersion, '/'), 0)]
		}
	}
	return false
}

// IsFollowed reports whether objects of the type have a State.
func (t Type) IsFollowed() bool {
	_, ok := followed[t.Kind]
	return ok && t.Counts()
}

// Object is what is kept of an API object. One that does not count is the zero Object.
type Object struct {
	Kind            recording.Kind
	Namespace, Name string
	// ID tells it from all other objects.
	ID string
	// State is nil for what Workloads takes: a pod, its owner, a budget or a MachineConfigNode.
	State    *recording.Event
	Revision uint64
	// Written is the time of the last write on the cluster's clock, if that is known.
	Written time.Time

	pod        *corev1.Pod
	owner      *metav1.ObjectMeta
	budget     *policyv1.PodDisruptionBudget
	drainError string
}

// IsJudged reports whether it is a ClusterOperator or the ClusterVersion.
func (o *Object) IsJudged() bool {
	return o.State != nil && (o.Kind == recording.KindOperator || o.Kind == recording.KindClusterVersion)
}

// Meta identifies an object that has a State.
func (o *Object) Meta() recording.Meta {
	_, meta := o.State.Object()
	return meta
}

// Read decodes an object of a type.
func Read(t Type, data []byte) (o Object, err error) {
	switch {
	case !t.Counts():
		return o, nil
	case t.IsFollowed():
		var reduced source.Object
		reduced, err = source.JSON(t.Kind, data)
		o = Object{Name: reduced.Meta().Name, State: &reduced.State, Revision: reduced.Revision, Written: reduced.Written}
	case t.Kind == recording.KindPod:
		var pod decoded[struct {
			NodeName string `json:"nodeName"`
		}, corev1.PodStatus]
		o, err = pod.read(data)
		o.pod = &corev1.Pod{ObjectMeta: pod.Metadata.ObjectMeta, Status: pod.Status}
		o.pod.Spec.NodeName = pod.Spec.NodeName
	case t.Kind == recording.KindBudget:
		var b decoded[policyv1.PodDisruptionBudgetSpec, policyv1.PodDisruptionBudgetStatus]
		o, err = b.read(data)
		o.budget = &policyv1.PodDisruptionBudget{ObjectMeta: b.Metadata.ObjectMeta, Spec: b.Spec, Status: b.Status}
	case t.Kind == kindConfigNode:
		o.Name, o.drainError, err = source.DrainError(data)
	default:
		var owner decoded[unread, unread]
		o, err = owner.read(data)
		o.owner = &owner.Metadata.ObjectMeta
	}
	if err == nil && o.Name == "" {
		err = errors.New(`it has no "metadata.name"`)
	}
	if only := followed[t.Kind]; err != nil || only != "" && o.Name != only {
		return Object{}, err
	}
	o.Kind, o.ID = t.Kind, string(t.Kind)+" "+strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
	return o, nil
}

// decoded is a pod, its owner or a budget, less what may be large or secret.
type decoded[Spec, Status any] struct {
	Metadata struct {
		metav1.ObjectMeta
		Keys          map[string]unread `json:"annotations"`
		ManagedFields unread            `json:"managedFields"`
	} `json:"metadata"`
	Spec   Spec   `json:"spec"`
	Status Status `json:"status"`
}

type unread struct{}

func (*unread) UnmarshalJSON([]byte) error { return nil }

func (d *decoded[Spec, Status]) read(data []byte) (Object, error) {
	err := json.Unmarshal(data, d, source.Lenient)
	for key := range d.Metadata.Keys {
		metav1.SetMetaDataAnnotation(&d.Metadata.ObjectMeta, key, "")
	}
	return Object{Namespace: d.Metadata.Namespace, Name: d.Metadata.Name}, err
}

var kindKey = regexp.MustCompile(`\bkind"?\s*:\s*["']?([A-Z]\w*)`)

// Leads reports whether the first object in the start of a file, JSON or YAML,
// is of a kind that is followed. It holds even where the file does not parse.
func Leads(head []byte) bool {
	for _, match := range kindKey.FindAllSubmatch(head, 2) {
		if kind := bytes.TrimSuffix(match[1], []byte("List")); len(kind) > 0 {
			return Type{Kind: recording.Kind(kind)}.IsFollowed()
		}
	}
	return false
}
