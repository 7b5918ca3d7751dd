# yaml-language-server: $schema=schema.json
exceptions:
  - id: control-plane-machine-set-unavailable-replicas
    rule: available
    operator: control-plane-machine-set
    reasons: [UnavailableReplicas]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-20061
    note: Goes unavailable for a while when it counts replicas as unavailable.
