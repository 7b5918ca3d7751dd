# yaml-language-server: $schema=schema.json
exceptions:
  - id: insights-unannounced-upgrade
    rule: announces-upgrade
    operator: insights
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-65582
    note: Can update without reporting Progressing.
