# yaml-language-server: $schema=schema.json
exceptions:
  - id: machine-config-unavailable-not-after
    rule: available
    operator: machine-config
    reasons: [MachineConfigControllerFailed]
    message: "notAfter: Required value"
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-22364
    note: Goes unavailable for a while when its controller fails on a missing notAfter value.

  - id: machine-config-unavailable-content-type
    rule: available
    operator: machine-config
    reasons: ["*"]
    message: "missing HTTP content-type"
    releases: "<=4.22"
    during: upgrade
    maxDuration: 5m
    bug: https://issues.redhat.com/browse/OCPBUGS-24228
    note: Goes unavailable briefly on an error about a missing HTTP content type.

  - id: machine-config-degraded
    rule: degraded
    operator: machine-config
    reasons: ["*"]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 5m
    bug: https://issues.redhat.com/browse/OCPBUGS-66209
    note: Goes Degraded briefly during upgrades, for reasons that are not narrowed down.

  - id: machine-config-degraded-rollout
    rule: degraded
    operator: machine-config
    reasons: [MachineConfigDaemonFailed, RequiredPoolsFailed]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-66209
    note: Goes Degraded when its wait for the daemons or for the control plane's pool times out during a slow reboot.
