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
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-24228
    note: Goes unavailable for a while on an error about a missing HTTP content type.

  - id: machine-config-degraded
    rule: degraded
    operator: machine-config
    reasons: ["*"]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/MCO-1447
    note: Goes Degraded during upgrades; the reasons are not narrowed down.
