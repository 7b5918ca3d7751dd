package cluster

import (
	"context"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster/apiclient"
)

const (
	podsForbidden    = "no permission to list pods in all namespaces"
	budgetsForbidden = "no permission to list poddisruptionbudgets"
)

// drainReader takes one round of looks at draining nodes. It lists the pods of
// those nodes alone, and the budgets of those pods' namespaces alone, each once. Where a
// budget that refuses one is short of pods, it lists that namespace's too.
type drainReader struct {
	client  *apiclient.Client
	budgets map[string][]*policyv1.PodDisruptionBudget
	peers   map[string][]*corev1.Pod
	// unread names the permission that it has found missing, or is "".
	unread string
}

func newDrainReader(client *apiclient.Client) *drainReader {
	return &drainReader{
		client: client, budgets: map[string][]*policyv1.PodDisruptionBudget{}, peers: map[string][]*corev1.Pod{},
	}
}

// read returns what holds up the node's drain, as far as the permissions show it.
func (r *drainReader) read(ctx context.Context, node string) (*recording.Drain, error) {
	pods, err := listPods(ctx, r.client, "", node)
	if apierrors.IsForbidden(err) {
		r.unread = podsForbidden
	} else if err != nil {
		return nil, err
	}

	var budgets []*policyv1.PodDisruptionBudget
	included := map[string]bool{}
	for _, pod := range pods {
		if included[pod.Namespace] || !source.IsDrained(pod) || pod.DeletionTimestamp != nil {
			continue
		}
		included[pod.Namespace] = true
		found, err := r.budgetsOf(ctx, pod.Namespace)
		if err != nil {
			return nil, err
		}
		budgets = append(budgets, found...)
	}
	drain := source.Drain(node, pods, budgets, func(namespace string) []*corev1.Pod {
		if _, listed := r.peers[namespace]; !listed {
			r.peers[namespace], _ = listPods(ctx, r.client, namespace, "") // The budget is named without them.
		}
		return r.peers[namespace]
	})
	// Not every cluster has these, and they are an optional permission.
	resource := apiclient.Resource{Group: "machineconfiguration.openshift.io", Plural: "machineconfignodes", Name: node}
	_, _ = r.client.List(ctx, resource, 0, func(raw apiclient.Raw) (err error) {
		_, drain.Error, err = source.DrainError(raw.Data)
		return err
	})
	return drain, nil
}

// listPods lists those of a namespace, or those on a node.
func listPods(ctx context.Context, client *apiclient.Client, namespace, node string) ([]*corev1.Pod, error) {
	var pods []*corev1.Pod
	resource := apiclient.Resource{Plural: "pods", Namespace: namespace, Node: node, Cached: true, Protobuf: true}
	_, err := client.List(ctx, resource, 0, func(raw apiclient.Raw) error {
		pod, err := decodePod(raw)
		pods = append(pods, pod)
		return err
	})
	return pods, err
}

func (r *drainReader) budgetsOf(ctx context.Context, namespace string) ([]*policyv1.PodDisruptionBudget, error) {
	found, listed := r.budgets[namespace]
	if listed {
		return found, nil
	}
	err := listBudgets(ctx, r.client, namespace, func(pdb *policyv1.PodDisruptionBudget) { found = append(found, pdb) })
	if apierrors.IsForbidden(err) {
		r.unread = budgetsForbidden
	} else if err != nil {
		return nil, err
	}
	r.budgets[namespace] = found
	return found, nil
}

// listBudgets lists one namespace's, or with "" every namespace's, in one request.
func listBudgets(
	ctx context.Context, client *apiclient.Client, namespace string, each func(*policyv1.PodDisruptionBudget),
) error {
	resource := apiclient.Resource{Group: "policy", Plural: "poddisruptionbudgets", Namespace: namespace, Cached: true}
	_, err := client.List(ctx, resource, 0, func(raw apiclient.Raw) error {
		var pdb policyv1.PodDisruptionBudget
		if err := json.Unmarshal(raw.Data, &pdb, source.Lenient); err != nil {
			return err
		}
		each(&pdb)
		return nil
	})
	return err
}
