# yaml-language-server: $schema=schema.json
exceptions:
  - id: kube-apiserver-degraded
    rule: degraded
    operator: kube-apiserver
    reasons: ["*"]
    during: upgrade
    maxDuration: 5m
    bug: https://issues.redhat.com/browse/OCPBUGS-38661
    note: Goes Degraded briefly during upgrades, for reasons that are not narrowed down.

  - id: kube-apiserver-degraded-rollout
    rule: degraded
    operator: kube-apiserver
    reasons:
      - NodeController_MasterNodesReady
      - GuardController_SyncError
      - StaticPods_Error
      - NodeInstaller_InstallerPodFailed
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-38661
    note: Goes Degraded while a control-plane node reboots or a revision is installed on it.
