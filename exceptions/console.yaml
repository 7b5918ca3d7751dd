# yaml-language-server: $schema=schema.json
exceptions:
  - id: console-unavailable-route-health
    rule: available
    operator: console
    reasons: [RouteHealth_FailedGet, RouteHealth_RouteNotAdmitted, RouteHealth_StatusError]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-24041
    note: Goes unavailable for a while when the health check of its route fails.

  - id: console-degraded
    rule: degraded
    operator: console
    reasons: ["*"]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 5m
    bug: https://issues.redhat.com/browse/OCPBUGS-38676
    note: Goes Degraded briefly during upgrades, for reasons that are not narrowed down.

  - id: console-degraded-rollout
    rule: degraded
    operator: console
    reasons:
      - RouteHealth_FailedGet
      - RouteHealth_RouteNotAdmitted
      - RouteHealth_StatusError
      - "*CustomRouteSync_FailedDeleteCustomRoutes"
    releases: "<=4.22"
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-38676
    note: Goes Degraded while the routers, its own pods or the API server for routes are being replaced.

  - id: console-node-reboot
    rule: node-reboot
    operator: console
    reasons: [SyncLoopRefresh_InProgress]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-64688
    note: Reports a refresh of its sync loop as Progressing while nodes reboot.
