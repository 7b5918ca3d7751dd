# yaml-language-server: $schema=schema.json
exceptions:
  - id: monitoring-unavailable-update-tasks
    rule: available
    operator: monitoring
    reasons:
      - PlatformTasksFailed
      - UpdatingAlertmanagerFailed
      - UpdatingConsolePluginComponentsFailed
      - UpdatingPrometheusK8SFailed
      - UpdatingPrometheusOperatorFailed
      - UpdatingPrometheusFailed
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-23745
    note: Goes unavailable for a while when a task that updates the monitoring stack fails.

  - id: monitoring-degraded
    rule: degraded
    operator: monitoring
    reasons: ["*"]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-39026
    note: Goes Degraded during upgrades; the reasons are not narrowed down.
