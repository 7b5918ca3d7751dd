# yaml-language-server: $schema=schema.json
exceptions:
  - id: ingress-unavailable
    rule: available
    operator: ingress
    reasons: [IngressUnavailable]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-25739
    note: Reports ingress as unavailable for a while during upgrades.

  - id: ingress-unavailable-since-4.23
    rule: available
    operator: ingress
    reasons: [IngressUnavailable]
    releases: ">=4.23"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-92835
    note: Still reports ingress as unavailable for a while during upgrades, under a newer bug.

  - id: ingress-node-reboot
    rule: node-reboot
    operator: ingress
    reasons: [Reconciling]
    bug: https://issues.redhat.com/browse/OCPBUGS-62627
    note: Reports that it is reconciling while nodes reboot.
