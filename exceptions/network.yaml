# yaml-language-server: $schema=schema.json
exceptions:
  - id: network-degraded
    rule: degraded
    operator: network
    reasons: ["*"]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 5m
    bug: https://issues.redhat.com/browse/OCPBUGS-38668
    note: Goes Degraded briefly during upgrades, for reasons that are not narrowed down.

  - id: network-degraded-rollout
    rule: degraded
    operator: network
    reasons: [RolloutHung, ApplyOperatorConfig, NoOperConfig]
    releases: "<=4.22"
    during: upgrade
    maxDuration: 30m
    bug: https://issues.redhat.com/browse/OCPBUGS-38668
    note: Goes Degraded while a DaemonSet waits for a node that is down, or the API server does not answer.

  - id: network-node-reboot
    rule: node-reboot
    operator: network
    reasons: [Deploying, MachineConfig]
    releases: "<=4.22"
    bug: https://issues.redhat.com/browse/OCPBUGS-62630
    note: Goes Progressing over its workloads or machine configuration while nodes reboot.

  - id: network-node-reboot-since-4.23
    rule: node-reboot
    operator: network
    reasons: [Deploying, MachineConfig]
    releases: ">=4.23"
    bug: https://redhat.atlassian.net/browse/OCPBUGS-85677
    note: Still goes Progressing over its workloads or machine configuration while nodes reboot, under a newer bug.

  - id: network-scale-up
    rule: scale-up
    operator: network
    reasons: ["*"]
    bug: https://issues.redhat.com/browse/OCPBUGS-62630
    note: Goes Progressing when a node is added. That it still does so from 4.23 rests on pull requests of mid-2026.
