observer:
  name: upgrade-monitor-observer
  from: upgrade-monitor
  commands: upgrade-monitor-observer-commands.sh
  grace_period: 1m0s
  resources:
    requests:
      cpu: 100m
      memory: 200Mi
  env:
    - name: UPGRADE_MONITOR_POLICY
      default: default
      documentation: default, strict, or the path of a policy file in the image.
    - name: UPGRADE_MONITOR_SUITE_NAME
      default: upgrade-conformance
      documentation: The name of the JUnit suite.
    - name: UPGRADE_MONITOR_SCOPE
      default: upgrade
      documentation: upgrade, or all for a job that has no upgrade.
  documentation: |-
    Judges the upgrades that the job's own steps make. Like any observer, it
    cannot fail the job.
