package apiobject

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// IsBudget reports whether ReadBudget takes objects of the type.
func (t Type) IsBudget() bool { return t.Kind == recording.KindBudget && t.inGroup("policy") }

// ReadBudget decodes a PodDisruptionBudget.
func ReadBudget(object []byte) (*policyv1.PodDisruptionBudget, error) {
	var read struct {
		Metadata struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"metadata"`
		Spec   policyv1.PodDisruptionBudgetSpec   `json:"spec"`
		Status policyv1.PodDisruptionBudgetStatus `json:"status"`
	}
	if err := json.Unmarshal(object, &read, source.Lenient); err != nil {
		return nil, err
	}
	if read.Metadata.Name == "" {
		return nil, errors.New(`it has no "metadata.name"`)
	}
	budget := &policyv1.PodDisruptionBudget{Spec: read.Spec, Status: read.Status}
	budget.Name, budget.Namespace = read.Metadata.Name, read.Metadata.Namespace
	return budget, nil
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
