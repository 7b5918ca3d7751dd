package apiobject

import (
	"errors"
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

// Pod is what podtrouble and source.Drain read of a pod. A stream may hold very many.
type Pod struct {
	Metadata struct {
		Name              string                  `json:"name"`
		Namespace         string                  `json:"namespace"`
		UID               types.UID               `json:"uid"`
		DeletionTimestamp *time.Time              `json:"deletionTimestamp"`
		GracePeriod       *int64                  `json:"deletionGracePeriodSeconds"`
		OwnerReferences   []metav1.OwnerReference `json:"ownerReferences"`
		Labels            map[string]string       `json:"labels"`
		Finalizers        []string                `json:"finalizers"`
		Annotations       struct {
			Mirror *string `json:"kubernetes.io/config.mirror"`
		} `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		NodeName string `json:"nodeName"`
	} `json:"spec"`
	Status corev1.PodStatus `json:"status"`
}

// ReadPod decodes a pod.
func ReadPod(object []byte) (*Pod, error) {
	var p Pod
	if err := json.Unmarshal(object, &p, source.Lenient); err != nil {
		return nil, err
	}
	if p.Metadata.Name == "" {
		return nil, errors.New(`it has no "metadata.name"`)
	}
	return &p, nil
}

// Key is the pod's namespace and name.
func (p *Pod) Key() string { return p.Metadata.Namespace + "/" + p.Metadata.Name }

// API returns the pod as the API has it.
func (p *Pod) API() *corev1.Pod {
	m := &p.Metadata
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: m.Name, Namespace: m.Namespace, UID: m.UID, OwnerReferences: m.OwnerReferences,
			DeletionGracePeriodSeconds: m.GracePeriod,
			Labels:                     m.Labels,
			Finalizers:                 m.Finalizers,
		},
		Spec:   corev1.PodSpec{NodeName: p.Spec.NodeName},
		Status: p.Status,
	}
	if m.Annotations.Mirror != nil {
		pod.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: *m.Annotations.Mirror}
	}
	if m.DeletionTimestamp != nil {
		pod.DeletionTimestamp = &metav1.Time{Time: *m.DeletionTimestamp}
	}
	return pod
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
	var workload struct {
		Metadata struct {
			Name            string                  `json:"name"`
			Namespace       string                  `json:"namespace"`
			Labels          map[string]string       `json:"labels"`
			Annotations     map[string]string       `json:"annotations"`
			OwnerReferences []metav1.OwnerReference `json:"ownerReferences"`
		} `json:"metadata"`
	}
	if err := json.Unmarshal(object, &workload, source.Lenient); err != nil {
		return err
	}
	m := workload.Metadata
	w[workloadKey{string(kind), m.Namespace, m.Name}] = &metav1.ObjectMeta{
		Name:            m.Name,
		Namespace:       m.Namespace,
		Labels:          m.Labels,
		Annotations:     m.Annotations,
		OwnerReferences: m.OwnerReferences,
	}
	return nil
}

// Find is a podtrouble.Workloads.
func (w Workloads) Find(kind, namespace, name string) *metav1.ObjectMeta {
	return w[workloadKey{kind, namespace, name}]
}
