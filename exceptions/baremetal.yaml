# yaml-language-server: $schema=schema.json
exceptions:
  - id: baremetal-unannounced-upgrade
    rule: announces-upgrade
    operator: baremetal
    releases: "<=5.0"
    bug: https://issues.redhat.com/browse/OCPBUGS-66101
    note: Can update without reporting Progressing.

  - id: baremetal-node-reboot
    rule: node-reboot
    operator: baremetal
    reasons: [SyncingResources]
    byDesign: true
    note: Reports that it is applying its metal3 resources, which can go on while nodes reboot.
