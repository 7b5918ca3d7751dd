# What operators take for granted on any OpenShift cluster. The user's manifests come after these.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: openshift-config}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: openshift-config-managed}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: openshift-monitoring}}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: openshift-user-critical}, value: 1000000000}
  - {apiVersion: config.openshift.io/v1, kind: APIServer, metadata: {name: cluster}, spec: {}}
  - {apiVersion: config.openshift.io/v1, kind: FeatureGate, metadata: {name: cluster}, spec: {}}
  - {apiVersion: config.openshift.io/v1, kind: Proxy, metadata: {name: cluster}, spec: {}}
