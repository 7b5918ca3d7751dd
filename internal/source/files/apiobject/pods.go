package apiobject

import (
	"time"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// IsPod reports whether ReadPod takes objects of the type.
func (t Type) IsPod() bool { return t.Kind == recording.KindPod && t.inGroup("") }

// IsWorkload reports whether objects of the type own pods.
func (t Type) IsWorkload() bool {
	switch t.Kind {
	case "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet":
		return t.inGroup("apps")
	default:
		return false
	}
}

// metadata is what is read of that of a pod, a budget or a workload.
type metadata struct {
	Name              string                  `json:"name"`
	Namespace         string                  `json:"namespace"`
	UID               types.UID               `json:"uid"`
	DeletionTimestamp *metav1.Time            `json:"deletionTimestamp"`
	GracePeriod       *int64                  `json:"deletionGracePeriodSeconds"`
	OwnerReferences   []metav1.OwnerReference `json:"ownerReferences"`
	Labels            map[string]string       `json:"labels"`
	Finalizers        []string                `json:"finalizers"`
	Annotations       map[string]unread       `json:"annotations"`
}

// unread is a value that is not kept. An annotation's may be large or secret.
type unread struct{}

func (*unread) UnmarshalJSON([]byte) error { return nil }

func (m *metadata) api() metav1.ObjectMeta {
	annotations := map[string]string{}
	for key := range m.Annotations {
		annotations[key] = ""
	}
	return metav1.ObjectMeta{
		Name: m.Name, Namespace: m.Namespace, UID: m.UID, OwnerReferences: m.OwnerReferences,
		DeletionTimestamp: m.DeletionTimestamp, DeletionGracePeriodSeconds: m.GracePeriod,
		Labels: m.Labels, Annotations: annotations, Finalizers: m.Finalizers,
	}
}

// decoded is a pod, a budget or a workload.
type decoded[Spec, Status any] struct {
	Metadata metadata `json:"metadata"`
	Spec     Spec     `json:"spec"`
	Status   Status   `json:"status"`
}

func (d *decoded[Spec, Status]) read(object []byte) error {
	err := json.Unmarshal(object, d, source.Lenient)
	if err == nil && d.Metadata.Name == "" {
		return errNoName
	}
	return err
}

// Pod is what podtrouble and source.Drain read of a pod. A stream may hold very many.
type Pod decoded[placement, corev1.PodStatus]

type placement struct {
	NodeName string `json:"nodeName"`
}

// ReadPod decodes a pod.
func ReadPod(object []byte) (*Pod, error) {
	var p decoded[placement, corev1.PodStatus]
	err := p.read(object)
	return (*Pod)(&p), err
}

// Key is the pod's namespace and name.
func (p *Pod) Key() string { return p.Metadata.Namespace + "/" + p.Metadata.Name }

// API returns the pod as the API has it.
func (p *Pod) API() *corev1.Pod {
	return &corev1.Pod{ObjectMeta: p.Metadata.api(), Spec: corev1.PodSpec{NodeName: p.Spec.NodeName}, Status: p.Status}
}

// PodsPresent is the event that says that the input had pods, troubled or not.
func PodsPresent(at time.Time) recording.Event {
	return recording.Event{
		Time:   at,
		Type:   recording.SourceEvent,
		Source: &recording.Source{Kind: recording.KindPod, Present: true},
	}
}

// Workloads holds the last metadata of each workload.
type Workloads map[workloadKey]*metav1.ObjectMeta

type workloadKey struct{ kind, namespace, name string }

// Add decodes a workload.
func (w Workloads) Add(kind recording.Kind, object []byte) error {
	var workload decoded[unread, unread]
	if err := json.Unmarshal(object, &workload, source.Lenient); err != nil {
		return err
	}
	m := workload.Metadata.api()
	w[workloadKey{string(kind), m.Namespace, m.Name}] = &m
	return nil
}

// Find is a podtrouble.Workloads.
func (w Workloads) Find(kind, namespace, name string) *metav1.ObjectMeta {
	return w[workloadKey{kind, namespace, name}]
}
