# yaml-language-server: $schema=schema.json
exceptions:
  - id: kube-apiserver-degraded
    rule: degraded
    operator: kube-apiserver
    reasons: ["*"]
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-38661
    note: Goes Degraded during upgrades; the reasons are not narrowed down.
