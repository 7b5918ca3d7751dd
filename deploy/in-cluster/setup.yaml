# What the Job needs, besides ../clusterrole.yaml.
apiVersion: v1
kind: Namespace
metadata:
  name: upgrade-monitor
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: upgrade-monitor
  namespace: upgrade-monitor
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: upgrade-monitor
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: upgrade-monitor
subjects:
  - kind: ServiceAccount
    name: upgrade-monitor
    namespace: upgrade-monitor
---
# It carries the recording from pod to pod, so its storage must not be tied to a node.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: artifacts
  namespace: upgrade-monitor
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
