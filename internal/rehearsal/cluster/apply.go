package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type objectRef struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

// Apply is ApplyObjects for a YAML or JSON manifest.
func (s *APIServer) Apply(ctx context.Context, manifest []byte) error {
	objects, err := ParseManifest("manifest", manifest)
	if err != nil {
		return err
	}
	return s.ApplyObjects(ctx, objects)
}

// ApplyObjects creates or updates objects in their order. A custom resource gets its status
// too, since its controller may not be here. On return, any RBAC among them is in force.
func (s *APIServer) ApplyObjects(ctx context.Context, objects []Object) error {
	hasRBAC := false
	for _, object := range objects {
		err := s.applyUntilReset(ctx, &object.Unstructured)
		if err == nil && object.GetKind() == "CustomResourceDefinition" {
			err = s.awaitCRD(ctx, object.GetName())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", object.Position, err)
		}
		hasRBAC = hasRBAC || object.GroupVersionKind().Group == rbacv1.GroupName
	}
	if hasRBAC {
		return s.syncRBAC(ctx)
	}
	return nil
}

// awaitCRD waits until each of a CRD's served versions can be discovered.
func (s *APIServer) awaitCRD(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	at := path.Join("/apis", crdResource.Group, crdResource.Version, crdResource.Resource, name)
	stored, err := s.Core.RESTClient().Get().AbsPath(at).SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
	if err != nil {
		return err
	}
	var crd struct {
		Spec struct {
			Group    string
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Served bool
			}
		}
	}
	if err := json.Unmarshal(stored, &crd); err != nil {
		return err
	}
	return poll(ctx, func(ctx context.Context) error {
		for _, version := range crd.Spec.Versions {
			kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
			if _, _, err := s.discover(ctx, kind); version.Served && err != nil {
				return err
			}
		}
		return nil
	})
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
func (s *APIServer) apply(ctx context.Context, object runtime.Object) (ref objectRef, err error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject())
	if err != nil {
		return objectRef{}, err
	}
	u := &unstructured.Unstructured{Object: fields}
	kind := u.GroupVersionKind()
	defer func() {
		if err != nil {
			err = fmt.Errorf("applying %s %s: %w", kind.Kind, u.GetName(), err)
		}
	}()
	resource, hasStatus, err := s.discover(ctx, kind)
	if err != nil {
		return objectRef{}, err
	}
	ref = objectRef{resource: kind.GroupVersion().WithResource(resource.Name), name: u.GetName()}
	if resource.Namespaced {
		ref.namespace = cmp.Or(u.GetNamespace(), metav1.NamespaceDefault)
	}
	u.SetNamespace(ref.namespace)
	// An object that was saved from another cluster has these.
	u.SetUID("")
	u.SetResourceVersion("")
	u.SetManagedFields(nil)

	client := s.Dynamic.Resource(ref.resource).Namespace(ref.namespace)
	options := metav1.ApplyOptions{FieldManager: "upgrade-rehearsal", Force: true}
	_, err = client.Apply(ctx, ref.name, u, options)
	custom := strings.Contains(kind.Group, ".") && !strings.HasSuffix(kind.Group, ".k8s.io")
	if status, _ := fields["status"].(map[string]any); err == nil && custom && hasStatus && len(status) > 0 {
		_, err = client.ApplyStatus(ctx, ref.name, u, options)
	}
	return ref, err
}

var errNotServed = errors.New("the cluster has no such kind: add its CRD to the manifests, or leave the object out")

func (s *APIServer) discover(
	ctx context.Context, kind schema.GroupVersionKind,
) (resource metav1.APIResource, hasStatus bool, err error) {
	root := "/apis"
	if kind.Group == "" {
		root = "/api"
	}
	var list metav1.APIResourceList
	err = s.Core.RESTClient().Get().AbsPath(path.Join(root, kind.Group, kind.Version)).Do(ctx).Into(&list)
	if err != nil && !apierrors.IsNotFound(err) {
		return resource, false, err
	}
	for _, r := range list.APIResources {
		if r.Kind == kind.Kind && !strings.Contains(r.Name, "/") {
			isStatus := func(sub metav1.APIResource) bool { return sub.Name == r.Name+"/status" }
			return r, slices.ContainsFunc(list.APIResources, isStatus), nil
		}
	}
	return resource, false, fmt.Errorf("in %s, %w", kind.GroupVersion(), errNotServed)
}
