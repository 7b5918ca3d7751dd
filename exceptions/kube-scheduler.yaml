# yaml-language-server: $schema=schema.json
exceptions:
  - id: kube-scheduler-unannounced-upgrade
    rule: announces-upgrade
    operator: kube-scheduler
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-65941
    note: Can update without reporting Progressing.

  - id: kube-scheduler-degraded-nodes-or-static-pods
    rule: degraded
    operator: kube-scheduler
    reasons: [NodeController_MasterNodesReady, StaticPods_Error]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-38663
    note: Goes Degraded for a while over the readiness of control-plane nodes or errors of static pods.

  - id: kube-scheduler-degraded-nodes-static-pods-or-guard
    rule: degraded
    operator: kube-scheduler
    reasons: [NodeController_MasterNodesReady, StaticPods_Error, GuardController_SyncError]
    releases: ">=4.23"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-38663
    note: Goes Degraded for a while over the readiness of control-plane nodes, or errors of static pods or the guard controller.
