apiVersion: v1
items:
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata:
    creationTimestamp: "2026-01-05T08:00:00Z"
    name: etcd
    resourceVersion: "700"
    uid: etcd-1
  status:
    conditions:
    - lastTransitionTime: "2026-01-05T08:10:00Z"
      status: "True"
      type: Available
    - lastTransitionTime: "2026-03-02T10:01:00Z"
      message: |-
        two members are down:
        - a
        - b
      reason: Members_Down
      status: "True"
      type: Degraded
    - lastTransitionTime: "2026-03-02T10:00:40Z"
      status: "True"
      type: Progressing
    relatedObjects:
    - group: ""
      name: openshift-etcd
      resource: namespaces
    versions:
    - name: operator
      version: 4.20.8
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata:
    name: dns
    uid: dns-1
  status:
    conditions:
    - lastTransitionTime: "2026-01-05T08:10:00Z"
      status: "True"
      type: Available
    - lastTransitionTime: "2026-03-02T10:05:00Z"
      status: "False"
      type: Degraded
    - lastTransitionTime: "2026-01-05T08:10:00Z"
      status: "False"
      type: Progressing
    versions:
    - name: operator
      version: 4.20.8
kind: List
metadata:
  resourceVersion: ""
