# yaml-language-server: $schema=schema.json
exceptions:
  - id: cluster-autoscaler-unannounced-upgrade
    rule: announces-upgrade
    operator: cluster-autoscaler
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-65578
    note: Can update without reporting Progressing.

  - id: cluster-autoscaler-degraded-missing-dependency
    rule: degraded
    operator: cluster-autoscaler
    reasons: [MissingDependency]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-42875
    note: Goes Degraded for a while over a missing dependency.
