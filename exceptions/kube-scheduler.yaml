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
    reasons: [NodeController_MasterNodesReady, StaticPods_Error, GuardController_SyncError]
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-38663
    note: Goes Degraded for a while over the readiness of control-plane nodes, or errors of static pods or the guard controller.

  - id: kube-scheduler-degraded-slow-reboot
    rule: degraded
    operator: kube-scheduler
    reasons: [NodeController_MasterNodesReady, StaticPods_Error, GuardController_SyncError]
    platforms: [BareMetal, None]
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-38663
    note: Stays Degraded for as long as a physical control-plane node takes to reboot. openshift/origin allows only 10m.
