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
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-38675
    note: Goes Degraded during upgrades; the reasons are not narrowed down.

  - id: authentication-degraded-two-node
    rule: degraded
    operator: authentication
    reasons: [OAuthServerDeployment_UnavailablePod]
    releases: ">=4.23"
    topologies: [DualReplica, HighlyAvailableArbiter]
    during: upgrade
    maxDuration: 30m
    byDesign: true
    note: On two-node and arbiter clusters, it goes Degraded when an OAuth server pod is unavailable.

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
