package podtrouble

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// nonCriticalAnnotation counts on a workload, and not on a pod.
const nonCriticalAnnotation = "networkoperator.openshift.io/non-critical"

// Workloads returns the metadata of a DaemonSet, Deployment, ReplicaSet or
// StatefulSet, or nil. It is asked only about the owners of crash-looping pods,
// and only when such a pod makes an event.
type Workloads func(kind, namespace, name string) *metav1.ObjectMeta

type owner struct {
	kind, name string
	// templateHash ends the name of a Deployment's ReplicaSet.
	templateHash string
}

func ownerOf(meta *metav1.ObjectMeta) owner {
	for _, ref := range meta.OwnerReferences {
		switch ref.Kind {
		case "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet":
			return owner{ref.Kind, ref.Name, meta.Labels["pod-template-hash"]}
		}
	}
	return owner{}
}

func (o owner) isNonCritical(namespace string, workloads Workloads) bool {
	if o.kind == "" || workloads == nil {
		return false
	}
	var above owner
	if meta := workloads(o.kind, namespace, o.name); meta != nil {
		if _, marked := meta.Annotations[nonCriticalAnnotation]; marked {
			return true
		}
		above = ownerOf(meta)
	} else if name, ok := strings.CutSuffix(o.name, "-"+o.templateHash); ok {
		above = owner{kind: "Deployment", name: name}
	}
	return o.kind == "ReplicaSet" && above.kind == "Deployment" && above.isNonCritical(namespace, workloads)
}
