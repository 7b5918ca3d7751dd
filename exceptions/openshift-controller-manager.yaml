# yaml-language-server: $schema=schema.json
exceptions:
  - id: openshift-controller-manager-unavailable-two-node
    rule: available
    operator: openshift-controller-manager
    reasons: [_NoPodsAvailable]
    releases: ">=4.23"
    topologies: [DualReplica, HighlyAvailableArbiter]
    during: upgrade
    maxDuration: 10m
    byDesign: true
    note: On two-node and arbiter clusters, it goes unavailable for a while when none of its pods is available.

  - id: openshift-controller-manager-degraded-static-resources
    rule: degraded
    operator: openshift-controller-manager
    reasons: [OpenshiftControllerManagerStaticResources_SyncError]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-42870
    note: Goes Degraded for a while when its static resources fail to sync.

  - id: openshift-controller-manager-node-reboot
    rule: node-reboot
    operator: openshift-controller-manager
    reasons: ["*_DesiredStateNotYetAchieved"]
    bug: https://issues.redhat.com/browse/OCPBUGS-63116
    note: Reports that it has not reached its desired state while nodes reboot.
