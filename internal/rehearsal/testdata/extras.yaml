# A custom resource that comes before its CRD and has a status.
apiVersion: example.com/v1
kind: Mouse
metadata: {name: one}
status: {said: squeak}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: mice.example.com}
spec:
  group: example.com
  names: {plural: mice, kind: Mouse}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: config.openshift.io/v1
kind: FeatureGate
metadata: {name: cluster}
status:
  featureGates: [{version: any, enabled: [{name: NotYetInvented}]}]
---
{apiVersion: config.openshift.io/v1, kind: Network, metadata: {name: cluster}, spec: {networkType: Other}}
---
# Pods that drains must evict, one at a time.
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 4
  minReadySeconds: 590
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers: [{name: main, image: example.invalid/shop}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shop}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: shop}
---
# It holds up the last drain until a spec has looked at the cluster.
apiVersion: v1
kind: Pod
metadata: {name: last, finalizers: [example.com/hold]}
spec:
  nodeName: worker-2
  containers: [{name: main, image: example.invalid/last}]
---
# A webhook that would refuse every pod, since its service does not exist.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: unanswered}
webhooks:
  - name: pods.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {namespace: default, name: absent}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
