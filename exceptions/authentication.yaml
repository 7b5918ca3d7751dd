# yaml-language-server: $schema=schema.json
exceptions:
  - id: authentication-unavailable
    rule: available
    operator: authentication
    reasons:
      - APIServices_Error
      - APIServerDeployment_NoDeployment
      - APIServerDeployment_NoPod
      - APIServerDeployment_PreconditionNotFulfilled
      - APIServices_PreconditionNotReady
      - OAuthServerDeployment_NoDeployment
      - OAuthServerRouteEndpointAccessibleController_EndpointUnavailable
      - OAuthServerServiceEndpointAccessibleController_EndpointUnavailable
      - WellKnown_NotReady
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-20056
    note: Goes unavailable during upgrades over its API server, its OAuth server or the well-known endpoint.

  - id: authentication-degraded
    rule: degraded
    operator: authentication
    reasons: ["*"]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 5m
    bug: https://issues.redhat.com/browse/OCPBUGS-38675
    note: Goes Degraded briefly during upgrades, for reasons that are not narrowed down.

  - id: authentication-degraded-rollout
    rule: degraded
    operator: authentication
    reasons:
      - APIServerDeployment_UnavailablePod
      - OAuthServerDeployment_UnavailablePod
      - OAuthServerRouteEndpointAccessibleController_SyncError
      - OAuthServerServiceEndpointAccessibleController_SyncError
      - OAuthServerServiceEndpointsEndpointAccessibleController_SyncError
      - WellKnownReadyController_SyncError
    releases: "<=4.22"
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-38675
    note: Goes Degraded while one of its pods has no node to run on, or its endpoints do not answer.

  - id: authentication-degraded-unavailable-pod
    rule: degraded
    operator: authentication
    reasons: [APIServerDeployment_UnavailablePod, OAuthServerDeployment_UnavailablePod]
    releases: ">=4.23"
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-111997
    note: Still goes Degraded while a pod of its API server or its OAuth server is unavailable, under a newer bug.

  - id: authentication-node-reboot-two-node
    rule: node-reboot
    operator: authentication
    reasons: [APIServerDeployment_NewGeneration, APIServerDeployment_PodsUpdating]
    releases: ">=4.23"
    topologies: [DualReplica, HighlyAvailableArbiter]
    byDesign: true
    note: On two-node and arbiter clusters, it reports a rollout of its API server while nodes reboot.

  - id: authentication-scale-up
    rule: scale-up
    operator: authentication
    reasons: ["*"]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-65896
    note: Goes Progressing when a node is added.
