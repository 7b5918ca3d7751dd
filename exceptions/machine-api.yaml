# yaml-language-server: $schema=schema.json
exceptions:
  - id: machine-api-degraded-syncing
    rule: degraded
    operator: machine-api
    reasons: [SyncingFailed]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-44332
    note: Goes Degraded for a while when a sync fails.
