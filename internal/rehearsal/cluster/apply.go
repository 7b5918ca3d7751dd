package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

type objectRef struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

// Apply creates or updates the objects of a YAML or JSON manifest. Namespaced
// ones must name their namespace. On return, any RBAC among them is in force.
func (s *APIServer) Apply(ctx context.Context, manifest []byte) error {
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(manifest), 4096)
	hasRBAC := false
	for {
		var object unstructured.Unstructured
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("reading a manifest: %w", err)
		}
		if len(object.Object) == 0 {
			continue
		}
		if err := s.applyUntilReset(ctx, &object); err != nil {
			return err
		}
		hasRBAC = hasRBAC || object.GroupVersionKind().Group == rbacv1.GroupName
	}
	if hasRBAC {
		return s.syncRBAC(ctx)
	}
	return nil
}

func (s *APIServer) applyUntilReset(ctx context.Context, object runtime.Object) error {
	ref, err := s.apply(ctx, object)
	// With no namespace controller, a deleted namespace would be Terminating for good.
	if err == nil && ref.resource.Resource != "namespaces" {
		s.cluster.mu.Lock()
		defer s.cluster.mu.Unlock()
		s.cluster.applied = append(s.cluster.applied, ref)
	}
	return err
}

// apply needs the object's apiVersion and kind to be set.
func (s *APIServer) apply(ctx context.Context, object runtime.Object) (objectRef, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return objectRef{}, err
	}
	u := &unstructured.Unstructured{Object: fields}
	resource, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
	ref := objectRef{resource: resource, namespace: u.GetNamespace(), name: u.GetName()}
	options := metav1.ApplyOptions{FieldManager: "testcluster", Force: true}
	_, err = s.Dynamic.Resource(resource).Namespace(ref.namespace).Apply(ctx, ref.name, u, options)
	if err != nil {
		return objectRef{}, fmt.Errorf("applying %s %s: %w", u.GetKind(), ref.name, err)
	}
	return ref, nil
}
