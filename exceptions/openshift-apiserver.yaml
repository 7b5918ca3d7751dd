# yaml-language-server: $schema=schema.json
exceptions:
  - id: openshift-apiserver-unavailable
    rule: available
    operator: openshift-apiserver
    reasons:
      - APIServerDeployment_NoDeployment
      - APIServerDeployment_NoPod
      - APIServerDeployment_PreconditionNotFulfilled
      - APIServerDeployment_UnavailablePod
      - APIServices_Error
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-23746
    note: Goes unavailable for a while over its Deployment or its API services.

  - id: openshift-apiserver-unavailable-two-node
    rule: available
    operator: openshift-apiserver
    reasons: [APIServices_PreconditionNotReady]
    releases: ">=4.23"
    topologies: [DualReplica, HighlyAvailableArbiter]
    during: upgrade
    maxDuration: 10m
    byDesign: true
    note: On two-node and arbiter clusters, it goes unavailable for a while when a precondition of its API services is not ready.

  - id: openshift-apiserver-node-reboot-two-node
    rule: node-reboot
    operator: openshift-apiserver
    reasons: [OperatorConfig_NewGeneration]
    releases: ">=4.23"
    topologies: [DualReplica, HighlyAvailableArbiter]
    byDesign: true
    note: On two-node and arbiter clusters, it reports a new generation of its configuration while nodes reboot.
