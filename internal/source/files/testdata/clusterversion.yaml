apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
  uid: version-1
status:
  conditions:
  - lastTransitionTime: "2026-03-02T10:00:00Z"
    message: 'Working towards 4.21.1: 100 of 900 done (11% complete), waiting on etcd'
    status: "True"
    type: Progressing
  history:
  - completionTime: null
    startedTime: "2026-03-02T10:00:00Z"
    state: Partial
    version: 4.21.1
  - completionTime: "2026-01-05T08:30:00Z"
    startedTime: "2026-01-05T08:00:00Z"
    state: Completed
    version: 4.20.8
