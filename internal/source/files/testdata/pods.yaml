---
apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: guard-x1
    namespace: openshift-etcd
    ownerReferences:
    - kind: DaemonSet
      name: guard
  spec:
    nodeName: master-0
  status:
    containerStatuses:
    - name: guard
      restartCount: 7
      state:
        waiting:
          reason: CrashLoopBackOff
- apiVersion: v1
  kind: Pod
  metadata:
    name: healthy
    namespace: openshift-etcd
kind: PodList
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    networkoperator.openshift.io/non-critical: ""
  name: guard
  namespace: openshift-etcd
