# yaml-language-server: $schema=schema.json
exceptions:
  - id: cloud-controller-manager-unannounced-upgrade
    rule: announces-upgrade
    operator: cloud-controller-manager
    releases: "<=5.0"
    bug: https://issues.redhat.com/browse/OCPBUGS-64852
    note: Can update without reporting Progressing.

  - id: cloud-controller-manager-degraded-syncing
    rule: degraded
    operator: cloud-controller-manager
    reasons: [SyncingFailed]
    releases: "<=5.0"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-42837
    note: Goes Degraded for a while when a sync fails.
