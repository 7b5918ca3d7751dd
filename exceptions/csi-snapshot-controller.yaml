# yaml-language-server: $schema=schema.json
exceptions:
  - id: csi-snapshot-controller-unavailable-two-node
    rule: available
    operator: csi-snapshot-controller
    reasons: ["CSISnapshot*Controller_Deploying"]
    message: "Waiting for Deployment"
    topologies: [DualReplica, HighlyAvailableArbiter]
    during: upgrade
    maxDuration: 30m
    byDesign: true
    note: On two-node and arbiter clusters, it goes unavailable while it waits for a Deployment.

  - id: csi-snapshot-controller-node-reboot
    rule: node-reboot
    operator: csi-snapshot-controller
    reasons: [CSISnapshotController_Deploying]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-62624
    note: Reports its controller as deploying while nodes reboot.
