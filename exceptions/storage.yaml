# yaml-language-server: $schema=schema.json
exceptions:
  - id: storage-node-reboot
    rule: node-reboot
    operator: storage
    reasons: ["*_Deploying"]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-62634
    note: Reports its components as deploying while nodes reboot.

  - id: storage-scale-up
    rule: scale-up
    operator: storage
    reasons: ["*"]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-62634
    note: Goes Progressing when a node is added.
