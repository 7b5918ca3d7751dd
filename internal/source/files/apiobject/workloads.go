package apiobject

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/podtrouble"
)

// tickEvery bounds how often all pods are looked over for what time alone changes.
const tickEvery = 15 * time.Second

// Workloads follows the objects that have no State, and makes the events that the recorder would of them.
type Workloads struct {
	// pods and budgets are by namespace, and onNode has the same pods by node.
	pods, onNode grouped[corev1.Pod]
	budgets      grouped[policyv1.PodDisruptionBudget]
	drainErrors  map[string]string
	tracker      podtrouble.Tracker
	ticked       time.Time
}

// NewWorkloads is given all the objects that there will be, since a pod may come before its owner.
func NewWorkloads(all []*Object) *Workloads {
	owners := map[string]*metav1.ObjectMeta{}
	for _, o := range all {
		if o.owner != nil {
			owners[o.ID] = o.owner
		}
	}
	w := &Workloads{drainErrors: map[string]string{}}
	w.tracker.Workloads = func(kind, namespace, name string) *metav1.ObjectMeta {
		return owners[kind+" "+namespace+"/"+name]
	}
	return w
}

// Take takes in an object's state or its deletion, and returns the news of pods in trouble.
func (w *Workloads) Take(o *Object, deleted bool, at time.Time) (events []recording.Event) {
	switch {
	case o.Kind == kindConfigNode:
		w.drainErrors[o.Name] = o.drainError
	case o.budget != nil:
		w.budgets.set(o.Namespace, o.Name, o.budget, deleted)
	case o.pod != nil:
		if before := w.pods[o.Namespace][o.Name]; before != nil {
			delete(w.onNode[before.Spec.NodeName], o.ID)
		}
		w.pods.set(o.Namespace, o.Name, o.pod, deleted)
		w.onNode.set(o.pod.Spec.NodeName, o.ID, o.pod, deleted)
		if at.Sub(w.ticked) >= tickEvery {
			w.ticked, events = at, w.tracker.Tick(at)
		}
		if deleted {
			return append(events, w.tracker.Delete(podtrouble.Key{Namespace: o.Namespace, Name: o.Name}, at, at)...)
		}
		return append(events, w.tracker.Observe(o.pod, at)...)
	}
	return nil
}

// Drain says which of a node's pods hold up its drain.
func (w *Workloads) Drain(node string) *recording.Drain {
	pods, budgets := w.onNode.of(node), map[string]*policyv1.PodDisruptionBudget{}
	for _, pod := range pods {
		for name, budget := range w.budgets[pod.Namespace] {
			budgets[pod.Namespace+"/"+name] = budget
		}
	}
	drain := source.Drain(node, pods, slices.Collect(maps.Values(budgets)), w.pods.of)
	drain.Error = w.drainErrors[node]
	return drain
}

// End returns the pods' last events, and one for each budget that would refuse a drain.
// lacking says why the input cannot have had every namespace's budgets, or is "".
func (w *Workloads) End(lacking string, at time.Time) []recording.Event {
	events := w.tracker.Flush(at)
	if w.budgets == nil {
		return events
	}
	var all []*policyv1.PodDisruptionBudget
	for namespace := range w.budgets {
		all = append(all, w.budgets.of(namespace)...)
	}
	seen := &recording.Source{Kind: recording.KindBudget, Present: lacking == "", Why: lacking}
	events = append(events, recording.Event{Time: at, Type: recording.SourceEvent, Source: seen})
	return append(events, source.TightBudgets(all, w.pods.of, at)...)
}

// OfOneNamespace says why the budgets among the objects are not all, or returns "".
// The platform has budgets of its own.
func OfOneNamespace(objects []*Object) (why string) {
	only := ""
	for _, o := range objects {
		if o.budget == nil {
			continue
		}
		if only != "" && o.Namespace != only || strings.HasPrefix(o.Namespace, "openshift-") {
			return ""
		}
		only = o.Namespace
	}
	return "the input has a list of them only for the namespace " + only
}

// grouped holds objects by a group and a name.
type grouped[T any] map[string]map[string]*T

func (g *grouped[T]) set(group, name string, value *T, deleted bool) {
	if *g == nil {
		*g = grouped[T]{}
	}
	if (*g)[group] == nil {
		(*g)[group] = map[string]*T{}
	}
	(*g)[group][name] = value
	if deleted {
		delete((*g)[group], name)
	}
}

func (g *grouped[T]) of(group string) []*T { return slices.Collect(maps.Values((*g)[group])) }
