package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

var crdResource = schema.GroupVersionResource{
	Group:    "apiextensions.k8s.io",
	Version:  "v1",
	Resource: "customresourcedefinitions",
}

type crd struct {
	resource schema.GroupVersionResource
	// manifest is a path in the openshift/api module. A CRD with none has a definition.
	manifest, definition string
}

func (f Flavor) crds() []crd {
	const config, machines = "config/v1/zz_generated.crd-manifests/", "machineconfiguration/v1/zz_generated.crd-manifests/"
	if f == Rehearsal {
		return looseCRDs()
	}
	var crds []crd
	if f != Kubernetes {
		crds = append(crds, crd{
			resource: configv1.GroupVersion.WithResource("clusteroperators"),
			manifest: config + "0000_00_cluster-version-operator_01_clusteroperators.crd.yaml",
		}, crd{
			resource: configv1.GroupVersion.WithResource("clusterversions"),
			manifest: config + "0000_00_cluster-version-operator_01_clusterversions-Default.crd.yaml",
		}, crd{
			resource: configv1.GroupVersion.WithResource("infrastructures"),
			manifest: config + "0000_10_config-operator_01_infrastructures-Default.crd.yaml",
		})
	}
	if f == OpenShift {
		crds = append(crds, crd{
			resource: mcfgv1.GroupVersion.WithResource("machineconfigpools"),
			manifest: machines + "0000_80_machine-config_01_machineconfigpools-SelfManagedHA.crd.yaml",
		})
	}
	return crds
}

func (s *APIServer) installCRDs(ctx context.Context) error {
	crds := s.cluster.flavor.crds()
	if len(crds) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if s.cluster.flavor != Rehearsal {
		if err := readDefinitions(ctx, crds); err != nil {
			return err
		}
	}
	var group errgroup.Group
	group.SetLimit(8) // The server takes them one by one, and polling slows it down.
	for _, crd := range crds {
		group.Go(func() error {
			if err := s.createCRD(ctx, crd.definition); err != nil {
				return fmt.Errorf("creating %s: %w", crd.resource.Resource, err)
			}
			if err := poll(ctx, func(ctx context.Context) error { return s.settleCRD(ctx, crd.resource) }); err != nil {
				return fmt.Errorf("waiting for %s: %w\nthe server's log ends:\n%s", crd.resource.Resource, err, s.LogTail())
			}
			return nil
		})
	}
	return group.Wait()
}

func readDefinitions(ctx context.Context, crds []crd) error {
	module, err := output(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/openshift/api")
	if err != nil {
		return fmt.Errorf("locating the openshift/api module (run this from the repository): %w", err)
	}
	for i := range crds {
		definition, err := os.ReadFile(filepath.Join(module, crds[i].manifest))
		if err != nil {
			return err
		}
		crds[i].definition = string(definition)
	}
	return nil
}

func (s *APIServer) createCRD(ctx context.Context, definition string) error {
	var object unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(definition), &object); err != nil {
		return err
	}
	_, err := s.Dynamic.Resource(crdResource).Create(ctx, &object, metav1.CreateOptions{})
	return err
}

// settleCRD succeeds once the resource is served. It backdates the CRD, since
// the server delays every create by 2 s while a CRD is under 5 s old.
func (s *APIServer) settleCRD(ctx context.Context, resource schema.GroupVersionResource) error {
	if _, err := s.Dynamic.Resource(resource).List(ctx, metav1.ListOptions{}); err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[
		{"op": "test", "path": "/status/conditions/1/type", "value": "Established"},
		{"op": "test", "path": "/status/conditions/1/status", "value": "True"},
		{"op": "replace", "path": "/status/conditions/1/lastTransitionTime", "value": %q}]`,
		time.Now().Add(-time.Hour).UTC().Format(time.RFC3339))
	name := resource.GroupResource().String()
	// Only speed depends on the patch, so another order of conditions is no error.
	_, _ = s.Dynamic.Resource(crdResource).Patch(ctx, name, types.JSONPatchType, patch, metav1.PatchOptions{}, "status")
	return nil
}
