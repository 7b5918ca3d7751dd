# yaml-language-server: $schema=schema.json
exceptions:
  - id: image-registry-unavailable-vsphere
    rule: available
    operator: image-registry
    reasons: ["*"]
    platforms: [VSphere]
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-22382
    note: Goes unavailable during upgrades on vSphere. Wider than in openshift/origin, which also requires a single registry replica.

  - id: image-registry-unavailable-ppc64le
    rule: available
    operator: image-registry
    reasons: ["*"]
    releases: ">=4.23"
    architectures: [ppc64le]
    during: upgrade
    maxDuration: 30m
    bug: https://redhat.atlassian.net/browse/OCPBUGS-82160
    note: Goes unavailable during upgrades on ppc64le. Wider than in openshift/origin, which also requires a single registry replica.

  - id: image-registry-unavailable-s390x
    rule: available
    operator: image-registry
    reasons: ["*"]
    releases: ">=4.23"
    architectures: [s390x]
    during: upgrade
    maxDuration: 30m
    bug: https://redhat.atlassian.net/browse/OCPBUGS-86017
    note: Goes unavailable during upgrades on s390x. Wider than in openshift/origin, which also requires a single registry replica.

  - id: image-registry-degraded-rollout
    rule: degraded
    operator: image-registry
    reasons: [NodeCADaemonControllerError, ProgressDeadlineExceeded]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 10m
    bug: https://issues.redhat.com/browse/OCPBUGS-38667
    note: Goes Degraded for a while on an error of the node CA controller or a missed progress deadline.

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
    bug: https://issues.redhat.com/browse/OCPBUGS-62626
    note: Goes Progressing when a node is added. That it still does so from 4.23 rests on pull requests of mid-2026.
