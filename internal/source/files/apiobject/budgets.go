package apiobject

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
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

// Drain says which of a node's pods hold up its drain. all has every pod that is known.
func (b Budgets) Drain(node string, pods []*Pod, all iter.Seq[*Pod]) *recording.Drain {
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
	return source.Drain(node, whole, budgets, byNamespace(all))
}

// byNamespace sorts the pods out only if it is asked.
func byNamespace(all iter.Seq[*Pod]) source.PodsOf {
	sorted := sync.OnceValue(func() map[string][]*Pod {
		namespaces := map[string][]*Pod{}
		for pod := range all {
			namespaces[pod.Metadata.Namespace] = append(namespaces[pod.Metadata.Namespace], pod)
		}
		return namespaces
	})
	return func(namespace string) (pods []*corev1.Pod) {
		for _, pod := range sorted()[namespace] {
			pods = append(pods, pod.API())
		}
		return pods
	}
}

// Tight returns an event for each budget that would refuse a drain, after one that says
// that the input had every namespace's budgets, or with lacking, why it had not.
func (b Budgets) Tight(pods iter.Seq[*Pod], lacking string, at time.Time) []recording.Event {
	if len(b) == 0 {
		return nil
	}
	var all []*policyv1.PodDisruptionBudget
	for _, named := range b {
		all = slices.AppendSeq(all, maps.Values(named))
	}
	seen := &recording.Source{Kind: recording.KindBudget, Present: lacking == "", Why: lacking}
	events := []recording.Event{{Time: at, Type: recording.SourceEvent, Source: seen}}
	return append(events, source.TightBudgets(all, byNamespace(pods), at)...)
}

// OfOneNamespace says why budgets of these namespaces alone are not all, or returns "".
// The platform has budgets of its own.
func OfOneNamespace(namespaces iter.Seq[string]) string {
	if only := slices.Collect(namespaces); len(only) == 1 && !strings.HasPrefix(only[0], "openshift-") {
		return "the input has a list of them only for the namespace " + only[0]
	}
	return ""
}

// IsMachineConfigNode reports whether source.DrainError takes objects of the type.
func (t Type) IsMachineConfigNode() bool {
	return t.Kind == "MachineConfigNode" && t.inGroup("machineconfiguration.openshift.io")
}
