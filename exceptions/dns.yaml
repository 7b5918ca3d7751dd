# yaml-language-server: $schema=schema.json
exceptions:
  - id: dns-degraded
    rule: degraded
    operator: dns
    reasons: [DNSDegraded]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-38666
    note: Reports DNS as degraded for a while during upgrades.

  - id: dns-node-reboot
    rule: node-reboot
    operator: dns
    reasons: [DNSReportsProgressingIsTrue]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-62623
    note: Passes on the Progressing status of DNS while nodes reboot.

  - id: dns-scale-up
    rule: scale-up
    operator: dns
    reasons: ["*"]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-62623
    note: Goes Progressing when a node is added.

  - id: dns-scale-up-since-4.23
    rule: scale-up
    operator: dns
    reasons: [DNSReportsProgressingIsTrue]
    releases: ">=4.23 <=5.0"
    bug: https://issues.redhat.com/browse/OCPBUGS-86009
    note: Still goes Progressing when a node is added, under a newer bug.
