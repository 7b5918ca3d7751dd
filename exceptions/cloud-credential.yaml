# yaml-language-server: $schema=schema.json
exceptions:
  - id: cloud-credential-unannounced-upgrade
    rule: announces-upgrade
    operator: cloud-credential
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-65580
    note: Can update without reporting Progressing.

  - id: cloud-credential-degraded-reconciling
    rule: degraded
    operator: cloud-credential
    reasons: [CredentialsFailing, StaticResourceReconcileFailed]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-42872
    note: Goes Degraded for a while when credentials or static resources fail to reconcile.
