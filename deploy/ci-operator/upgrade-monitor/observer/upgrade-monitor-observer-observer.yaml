observer:
  name: upgrade-monitor-observer
  from: upgrade-monitor
  commands: upgrade-monitor-observer-commands.sh
  # The longest that a job may last. The default would interrupt it after 2 hours.
  timeout: 72h0m0s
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
    - name: UPGRADE_MONITOR_INFORMING
      default: pass
      documentation: pass, or fail to write informing findings as failures that Sippy does not block on.
    - name: UPGRADE_MONITOR_CLUSTER
      default: auto
      documentation: |-
        Which cluster of a HyperShift job to watch: hosted, management, or auto,
        which turns to the hosted one as soon as there is a nested_kubeconfig.
  documentation: |-
    Judges the upgrades that the job's own steps make. Like any observer, it
    cannot fail the job. Turn it on with the step upgrade-monitor-observe, without
    which its image is not imported.
