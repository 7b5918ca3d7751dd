package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// deleteNow needs no kubelet and no garbage collector to take effect.
var deleteNow = metav1.DeleteOptions{
	GracePeriodSeconds: new(int64(0)),
	PropagationPolicy:  new(metav1.DeletePropagationBackground),
}

// Reset empties the cluster, so that tests can share one. It deletes OpenShift's
// objects, nodes, pods, workloads, budgets, and all that Grant and Apply made.
// Namespaces stay, empty.
func (s *APIServer) Reset(ctx context.Context) error {
	resources := []schema.GroupVersionResource{
		{Version: "v1", Resource: "nodes"},
		{Version: "v1", Resource: "pods"},
		{Group: "apps", Version: "v1", Resource: "daemonsets"},
		{Group: "apps", Version: "v1", Resource: "deployments"},
		{Group: "apps", Version: "v1", Resource: "replicasets"},
		{Group: "apps", Version: "v1", Resource: "statefulsets"},
		{Group: "batch", Version: "v1", Resource: "jobs"},
		budgets,
	}
	for _, crd := range s.cluster.flavor.crds() {
		resources = append(resources, crd.resource)
	}
	for _, resource := range resources {
		if err := s.deleteAll(ctx, resource); err != nil {
			return fmt.Errorf("resetting %s: %w", resource.Resource, err)
		}
	}
	return s.deleteApplied(ctx)
}

func (s *APIServer) deleteAll(ctx context.Context, resource schema.GroupVersionResource) error {
	client := s.Dynamic.Resource(resource)
	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	namespaces := map[string]bool{}
	for _, object := range list.Items {
		namespaces[object.GetNamespace()] = true
		if len(object.GetFinalizers()) == 0 {
			continue
		}
		patch := []byte(`{"metadata": {"finalizers": null}}`)
		inNamespace := client.Namespace(object.GetNamespace())
		_, err := inNamespace.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
		if err != nil {
			return err
		}
	}
	for namespace := range namespaces {
		if err := client.Namespace(namespace).DeleteCollection(ctx, deleteNow, metav1.ListOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func (s *APIServer) deleteApplied(ctx context.Context) error {
	s.cluster.mu.Lock()
	applied := s.cluster.applied
	s.cluster.applied = nil
	s.cluster.mu.Unlock()
	if len(applied) == 0 {
		return nil
	}
	for _, ref := range applied {
		err := s.Dynamic.Resource(ref.resource).Namespace(ref.namespace).Delete(ctx, ref.name, deleteNow)
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("resetting %s %s: %w", ref.resource.Resource, ref.name, err)
		}
	}
	return s.syncRBAC(ctx)
}
