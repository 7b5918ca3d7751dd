package cluster

import (
	"fmt"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// looseDefinition validates nothing and has no defaults. It describes only the lists that
// several of an operator's controllers share by server-side apply, which would otherwise
// replace each other's entries.
const looseDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.%[2]s}
spec:
  group: %[2]s
  names: {plural: %[1]s, kind: %[3]s}
  scope: %[4]s
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {%[5]s}
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                conditions: %[6]s
                generations: %[7]s
                nodeStatuses: %[8]s
`

// looseCRDs are worked out from openshift/api's Go types, since an installed program has no
// access to the real ones. An operator's manifests replace those that it brings.
func looseCRDs() []crd {
	scheme := runtime.NewScheme()
	utilruntime.Must(configv1.Install(scheme))
	utilruntime.Must(operatorv1.Install(scheme))
	monitoring := schema.GroupVersion{Group: "monitoring.coreos.com", Version: "v1"}
	crds := []crd{
		looseCRD(mcfgv1.GroupVersion.WithKind("MachineConfigPool")),
		looseCRD(operatorv1.GroupVersion.WithKind("Config")), // Install leaves it out.
		looseCRD(monitoring.WithKind("ServiceMonitor")),
		looseCRD(monitoring.WithKind("PrometheusRule")),
	}
	for kind := range scheme.AllKnownTypes() {
		if kind.Group != "" && scheme.Recognizes(kind.GroupVersion().WithKind(kind.Kind+"List")) {
			crds = append(crds, looseCRD(kind))
		}
	}
	return crds
}

func looseCRD(kind schema.GroupVersionKind) crd {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	scope, subresources := "Cluster", "status: {}"
	switch kind.Kind {
	case "ImagePolicy", "IngressController", "PrometheusRule", "ServiceMonitor":
		scope = "Namespaced"
	}
	if kind.Group == configv1.GroupName && (kind.Kind == "Network" || kind.Kind == "InsightsDataGather") {
		subresources = ""
	}
	return crd{resource: resource, definition: fmt.Sprintf(looseDefinition,
		resource.Resource, kind.Group, kind.Kind, scope, subresources,
		listByKeys("type"), listByKeys("group", "resource", "namespace", "name"), listByKeys("nodeName"))}
}

func listByKeys(keys ...string) string {
	var properties []string
	for _, key := range keys {
		properties = append(properties, key+": {type: string, default: ''}")
	}
	return fmt.Sprintf("{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [%s], "+
		"items: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {%s}}}",
		strings.Join(keys, ", "), strings.Join(properties, ", "))
}
