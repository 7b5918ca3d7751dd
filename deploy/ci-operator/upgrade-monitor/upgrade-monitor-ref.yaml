ref:
  as: upgrade-monitor
  from: upgrade-monitor
  cli: latest
  commands: upgrade-monitor-commands.sh
  timeout: 4h0m0s
  grace_period: 1m0s
  resources:
    requests:
      cpu: 100m
      memory: 200Mi
  dependencies:
    - name: release:latest
      env: OPENSHIFT_UPGRADE_RELEASE_IMAGE_OVERRIDE
  env:
    - name: UPGRADE_MONITOR_POLICY
      default: default
      documentation: default, strict, or the path of a policy file in the image.
    - name: UPGRADE_MONITOR_SUITE_NAME
      default: upgrade-conformance
      documentation: The name of the JUnit suite.
    - name: UPGRADE_MONITOR_TIMEOUT
      default: 3h45m
      documentation: When to stop and judge an unfinished upgrade. Keep it under the step's timeout.
    - name: UPGRADE_MONITOR_INFORMING
      default: pass
      documentation: pass, or fail to write informing findings as failures that Sippy does not block on.
    - name: UPGRADE_MONITOR_CLUSTER
      default: auto
      documentation: Set it to management to upgrade a HyperShift job's management cluster. Otherwise such a job is refused.
  documentation: |-
    Upgrades the cluster to the release under test, and fails unless its
    ClusterOperators keep to the upgrade policy.
