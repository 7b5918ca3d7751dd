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
    releases: "<=4.21"
    during: upgrade
    maxDuration: 5m
    bug: https://issues.redhat.com/browse/OCPBUGS-39026
    note: Goes Degraded briefly during upgrades, for reasons that are not narrowed down.

  - id: monitoring-degraded-rollout
    rule: degraded
    operator: monitoring
    reasons:
      - PlatformTasksFailed
      - UpdatingAlertmanagerFailed
      - UpdatingConsolePluginComponentsFailed
      - UpdatingNodeExporterFailed
      - UpdatingPrometheusFailed
      - UpdatingPrometheusK8SFailed
      - UpdatingPrometheusOperatorFailed
    releases: "<=4.21"
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-39026
    note: Goes Degraded while it waits for pods of the monitoring stack that a drain or a reboot took down.
