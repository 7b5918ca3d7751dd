package apiobject

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// IsBudget reports whether ReadBudget takes objects of the type.
func (t Type) IsBudget() bool { return t.Kind == recording.KindBudget && t.inGroup("policy") }

// ReadBudget decodes a PodDisruptionBudget.
func ReadBudget(object []byte) (*policyv1.PodDisruptionBudget, error) {
	var budget decoded[policyv1.PodDisruptionBudgetSpec, policyv1.PodDisruptionBudgetStatus]
	err := budget.read(object)
	meta := budget.Metadata.api()
	return &policyv1.PodDisruptionBudget{ObjectMeta: meta, Spec: budget.Spec, Status: budget.Status}, err
}

// Budgets holds the last state of each budget, by namespace and name.
type Budgets map[string]map[string]*policyv1.PodDisruptionBudget

// Put adds or replaces a budget.
func (b Budgets) Put(budget *policyv1.PodDisruptionBudget) {
	if b[budget.Namespace] == nil {
		b[budget.Namespace] = map[string]*policyv1.PodDisruptionBudget{}
	}
	b[budget.Namespace][budget.Name] = budget
}

// Drain says which of a node's pods hold up its drain.
func (b Budgets) Drain(node string, pods []*Pod) *recording.Drain {
	var whole []*corev1.Pod
	var budgets []*policyv1.PodDisruptionBudget
	namespaces := map[string]bool{}
	for _, pod := range pods {
		whole = append(whole, pod.API())
		namespaces[pod.Metadata.Namespace] = true
	}
	for namespace := range namespaces {
		budgets = slices.AppendSeq(budgets, maps.Values(b[namespace]))
	}
	return source.Drain(node, whole, budgets)
}

// Strict returns an event for each budget that can never allow an eviction, after one
// that says that the input had budgets.
func (b Budgets) Strict(at time.Time) []recording.Event {
	if len(b) == 0 {
		return nil
	}
	present := &recording.Source{Kind: recording.KindBudget, Present: true}
	events := []recording.Event{{Time: at, Type: recording.SourceEvent, Source: present}}
	for _, namespace := range slices.Sorted(maps.Keys(b)) {
		for _, name := range slices.Sorted(maps.Keys(b[namespace])) {
			if budget := source.Budget(b[namespace][name]); budget.NeverAllows() {
				events = append(events, recording.Event{Time: at, Type: recording.BudgetEvent, Budget: &budget})
			}
		}
	}
	return events
}
