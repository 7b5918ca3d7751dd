# yaml-language-server: $schema=schema.json
exceptions:
  - id: kube-storage-version-migrator-unavailable-deploying
    rule: available
    operator: kube-storage-version-migrator
    reasons: [KubeStorageVersionMigrator_Deploying]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-20062
    note: Goes unavailable for a while as the migrator deploys.

  - id: kube-storage-version-migrator-unavailable-deploying-since-4.23
    rule: available
    operator: kube-storage-version-migrator
    reasons: [KubeStorageVersionMigrator_Deploying]
    releases: ">=4.23"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-65984
    note: Still goes unavailable for a while as the migrator deploys, under a newer bug.

  - id: kube-storage-version-migrator-node-reboot
    rule: node-reboot
    operator: kube-storage-version-migrator
    reasons: [KubeStorageVersionMigrator_Deploying]
    bug: https://issues.redhat.com/browse/OCPBUGS-62629
    note: Reports the migrator as deploying while nodes reboot.
