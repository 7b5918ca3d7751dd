# yaml-language-server: $schema=schema.json
exceptions:
  - id: etcd-unavailable-two-node-jobs
    rule: available
    operator: etcd
    reasons: ["tnf-*_JobRunning", "TNF*_JobRunning"]
    releases: ">=4.23"
    topologies: [DualReplica, HighlyAvailableArbiter]
    during: upgrade
    maxDuration: 30m
    byDesign: true
    note: On two-node and arbiter clusters, it goes unavailable while a two-node fencing (TNF) job runs.

  - id: etcd-degraded
    rule: degraded
    operator: etcd
    reasons: ["*"]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 5m
    bug: https://issues.redhat.com/browse/OCPBUGS-38659
    note: Goes Degraded briefly during upgrades, for reasons that are not narrowed down.

  - id: etcd-degraded-rollout
    rule: degraded
    operator: etcd
    reasons:
      - NodeController_MasterNodesReady
      - EtcdMembers_UnhealthyMembers
      - EtcdEndpoints_ErrorUpdatingEtcdEndpoints
      - ClusterMemberController_SyncError
      - DefragController_Error
      - GuardController_SyncError
      - StaticPods_Error
    releases: "<=4.22"
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-38659
    note: Goes Degraded while a member is down, as when its node reboots or its pod is replaced.

  - id: etcd-node-reboot-two-node-members
    rule: node-reboot
    operator: etcd
    reasons: [NodeInstaller, EtcdMembers_MembersNotStarted]
    releases: ">=4.23"
    topologies: [DualReplica, HighlyAvailableArbiter]
    byDesign: true
    note: On two-node and arbiter clusters, it goes Progressing over its node installer or members that have not started while nodes reboot.

  - id: etcd-node-reboot-two-node-jobs
    rule: node-reboot
    operator: etcd
    reasons: ["tnf-*_JobRunning", "TNF*_JobRunning"]
    releases: ">=4.23"
    topologies: [DualReplica, HighlyAvailableArbiter]
    byDesign: true
    note: On two-node and arbiter clusters, it reports a two-node fencing (TNF) job as Progressing while nodes reboot.
