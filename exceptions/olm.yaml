# yaml-language-server: $schema=schema.json
exceptions:
  - id: olm-unannounced-upgrade
    rule: announces-upgrade
    operator: olm
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-65623
    note: Can update without reporting Progressing.

  - id: olm-unavailable-deploying
    rule: available
    operator: olm
    reasons:
      - OperatorcontrollerDeploymentOperatorControllerControllerManager_Deploying
      - CatalogdDeploymentCatalogdControllerManager_Deploying
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-62517
    note: Goes unavailable for a while as catalogd or operator-controller deploys.

  - id: olm-unavailable-catalogd-deploying
    rule: available
    operator: olm
    reasons: [CatalogdDeploymentCatalogdControllerManager_Deploying]
    releases: ">=4.23"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-105876
    note: Goes unavailable for a while as catalogd deploys.

  - id: olm-node-reboot
    rule: node-reboot
    operator: olm
    reasons: ["*ControllerManager_Deploying"]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-62635
    note: Reports its controller managers as deploying while nodes reboot.
