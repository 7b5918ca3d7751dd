package rehearsal

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// loadManifests returns the objects to apply, in order. It takes an operator's release
// manifests as they are, by doing what the cluster-version operator does with them.
func loadManifests(paths []string) ([]cluster.Object, error) {
	var objects []cluster.Object
	for _, path := range paths {
		found, err := objectsAt(path)
		if err != nil {
			return nil, fmt.Errorf("--manifests: %w", err)
		}
		objects = append(objects, found...)
	}
	featureSet := "Default"
	for _, object := range objects {
		switch object.GroupVersionKind().GroupKind().String() {
		case "FeatureGate.config.openshift.io":
			chosen, _, _ := unstructured.NestedString(object.Object, "spec", "featureSet")
			featureSet = cmp.Or(chosen, featureSet)
		case "ClusterOperator.config.openshift.io":
			delete(object.Object, "status") // It says what to wait for. Only the operator may report.
		}
	}
	objects = slices.DeleteFunc(objects, func(o cluster.Object) bool { return !included(o.GetAnnotations(), featureSet) })
	slices.SortStableFunc(objects, func(a, b cluster.Object) int { return cmp.Compare(rank(a), rank(b)) })
	return objects, nil
}

// objectsAt reads a file, or a folder's YAML and JSON files but not its subfolders.
func objectsAt(path string) (objects []cluster.Object, err error) {
	files := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		files = nil
		for _, entry := range entries {
			if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	for _, file := range files {
		manifest, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		found, err := cluster.ParseManifest(file, manifest)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("%s has no objects: name a manifest, or a folder of .yaml, .yml or .json files", path)
	}
	return objects, nil
}

// included reports whether a self-managed, highly available cluster gets a manifest. One
// that names no profile at all is the user's own, and is applied.
func included(annotations map[string]string, featureSet string) bool {
	const profile = "include.release.openshift.io/"
	if annotations["release.openshift.io/delete"] == "true" {
		return false
	}
	if sets, ok := annotations["release.openshift.io/feature-set"]; ok &&
		!slices.Contains(strings.Split(sets, ","), featureSet) {
		return false
	}
	for key := range annotations {
		if strings.HasPrefix(key, profile) {
			value := annotations[profile+"self-managed-high-availability"]
			return value != "" && value != "false"
		}
	}
	return true
}

// rank puts first what other objects cannot be created without.
func rank(o cluster.Object) int {
	if kind := o.GetKind(); kind == "Namespace" || kind == "CustomResourceDefinition" {
		return 0
	}
	return 1
}
