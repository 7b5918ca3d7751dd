# yaml-language-server: $schema=schema.json
exceptions:
  - id: openshift-samples-unannounced-upgrade
    rule: announces-upgrade
    operator: openshift-samples
    bug: https://issues.redhat.com/browse/OCPBUGS-65647
    note: Can update without reporting Progressing.

  - id: openshift-samples-unavailable-two-node
    rule: available
    operator: openshift-samples
    reasons: [SampleUpsertsPending]
    releases: ">=4.23"
    topologies: [DualReplica, HighlyAvailableArbiter]
    during: upgrade
    maxDuration: 10m
    byDesign: true
    note: On two-node and arbiter clusters, it goes unavailable for a while with updates to samples pending.

  - id: openshift-samples-degraded-api-unavailable
    rule: degraded
    operator: openshift-samples
    reasons: [APIServerServiceUnavailableError]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-38679
    note: Goes Degraded for a while when the API server is unavailable.

  - id: openshift-samples-degraded-two-node
    rule: degraded
    operator: openshift-samples
    reasons: [APIServerServiceUnavailableError]
    releases: ">=4.23"
    topologies: [DualReplica, HighlyAvailableArbiter]
    during: upgrade
    maxDuration: 10m
    byDesign: true
    note: On two-node and arbiter clusters, it goes Degraded for a while when the API server is unavailable.
