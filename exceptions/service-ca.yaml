# yaml-language-server: $schema=schema.json
exceptions:
  - id: service-ca-node-reboot
    rule: node-reboot
    operator: service-ca
    reasons: [_ManagedDeploymentsAvailable]
    bug: https://issues.redhat.com/browse/OCPBUGS-62633
    note: Goes Progressing over the availability of its Deployments while nodes reboot.
