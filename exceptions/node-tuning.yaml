# yaml-language-server: $schema=schema.json
exceptions:
  - id: node-tuning-node-reboot
    rule: node-reboot
    operator: node-tuning
    reasons: [Reconciling, ProfileProgressing]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-62632
    note: Goes Progressing over reconciling or tuning profiles while nodes reboot.

  - id: node-tuning-scale-up
    rule: scale-up
    operator: node-tuning
    reasons: ["*"]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-62632
    note: Goes Progressing when a node is added.
