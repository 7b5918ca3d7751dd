ref:
  as: upgrade-monitor-observe
  # ci-operator imports the images of a job's steps, but not of its observers.
  from: upgrade-monitor
  commands: upgrade-monitor-observe-commands.sh
  observers:
    - upgrade-monitor-observer
  timeout: 5m0s
  resources:
    requests:
      cpu: 10m
      memory: 50Mi
  documentation: |-
    Turns on upgrade-monitor-observer for the whole job, and has its image
    imported. It may stand anywhere among the job's steps.
