# yaml-language-server: $schema=schema.json
exceptions:
  - id: image-registry-unavailable-vsphere
    rule: available
    operator: image-registry
    reasons: [NoReplicasAvailable]
    platforms: [VSphere]
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-22382
    note: Goes unavailable while its pod moves on vSphere. Wider than in openshift/origin, which also requires a single registry replica.

  - id: image-registry-unavailable-ppc64le
    rule: available
    operator: image-registry
    reasons: [NoReplicasAvailable]
    releases: ">=4.23"
    architectures: [ppc64le]
    during: upgrade
    maxDuration: 30m
    bug: https://redhat.atlassian.net/browse/OCPBUGS-82160
    note: Goes unavailable while its pod moves on ppc64le. Wider than in openshift/origin, which also requires a single registry replica.

  - id: image-registry-unavailable-s390x
    rule: available
    operator: image-registry
    reasons: [NoReplicasAvailable]
    releases: ">=4.23"
    architectures: [s390x]
    during: upgrade
    maxDuration: 30m
    bug: https://redhat.atlassian.net/browse/OCPBUGS-86017
    note: Goes unavailable while its pod moves on s390x. Wider than in openshift/origin, which also requires a single registry replica.

  - id: image-registry-degraded-rollout
    rule: degraded
    operator: image-registry
    reasons: [NodeCADaemonControllerError, ImageConfigControllerError, ProgressDeadlineExceeded, Unavailable]
    releases: "<=5.0"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-66225
    note: Goes Degraded for a while on an error of its controllers, or while its Deployment is slow to become available.

  - id: image-registry-node-reboot
    rule: node-reboot
    operator: image-registry
    reasons: [NodeCADaemonUnavailable, Ready, DeploymentNotCompleted]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-62626
    note: Goes Progressing over its Deployment or the node CA daemon while nodes reboot.

  - id: image-registry-scale-up
    rule: scale-up
    operator: image-registry
    reasons: ["*"]
    bug: https://issues.redhat.com/browse/OCPBUGS-86308
    note: Goes Progressing when a node is added.
