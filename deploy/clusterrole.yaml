# All that upgrade-monitor needs. It never gets an object by name, and never writes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: upgrade-monitor
rules:
  - apiGroups: [config.openshift.io]
    resources: [clusteroperators]
    verbs: [list, watch]
  - apiGroups: [config.openshift.io]
    resources: [clusterversions]
    resourceNames: [version]
    verbs: [list, watch]
  - apiGroups: [config.openshift.io]
    resources: [infrastructures]
    resourceNames: [cluster]
    verbs: [list, watch]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigpools]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]

  # To name the budget that blocks a drain. Optional for run; without it, status never says FIT.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  # Optional: to quote the error of a stalled drain.
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfignodes]
    verbs: [list]

  # The rest is for crashloop-reported, evidence and stalled drains. With --no-pods, delete it.
  # Operators name their namespaces at run time, so no Role could list them.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  # To see whether a crash-looping pod's workload is marked non-critical.
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [list]
