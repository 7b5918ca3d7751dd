# yaml-language-server: $schema=schema.json
exceptions:
  - id: marketplace-unannounced-upgrade
    rule: announces-upgrade
    operator: marketplace
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-65581
    note: Can update without reporting Progressing.
