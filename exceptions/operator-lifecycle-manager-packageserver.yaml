# yaml-language-server: $schema=schema.json
exceptions:
  - id: operator-lifecycle-manager-packageserver-unavailable
    rule: available
    operator: operator-lifecycle-manager-packageserver
    reasons: [ClusterServiceVersionNotSucceeded]
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-23744
    note: Goes unavailable for a while when its ClusterServiceVersion is not in the Succeeded phase.

  - id: operator-lifecycle-manager-packageserver-node-reboot
    rule: node-reboot
    operator: operator-lifecycle-manager-packageserver
    reasons: [""]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-63672
    note: Goes Progressing, giving no reason, while nodes reboot.
