# yaml-language-server: $schema=schema.json
exceptions:
  - id: kube-controller-manager-degraded-nodes-or-static-pods
    rule: degraded
    operator: kube-controller-manager
    reasons: [NodeController_MasterNodesReady, StaticPods_Error]
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-38662
    note: Goes Degraded for a while over the readiness of control-plane nodes or errors of static pods.

  - id: kube-controller-manager-degraded-slow-reboot
    rule: degraded
    operator: kube-controller-manager
    reasons: [NodeController_MasterNodesReady, StaticPods_Error]
    platforms: [BareMetal, None]
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-38662
    note: Stays Degraded for as long as a physical control-plane node takes to reboot. openshift/origin allows only 10m.
