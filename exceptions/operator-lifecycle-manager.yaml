# yaml-language-server: $schema=schema.json
exceptions:
  - id: operator-lifecycle-manager-unannounced-upgrade
    rule: announces-upgrade
    operator: operator-lifecycle-manager
    bug: https://issues.redhat.com/browse/OCPBUGS-65583
    note: Can update without reporting Progressing.
