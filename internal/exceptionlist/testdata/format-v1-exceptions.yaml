# Version 1 of the exception format, with every key. People keep files like this
# one, so it must load for good: never edit it, add another beside it.
exceptions:
  - id: ingress-unavailable
    rule: available
    operator: ingress
    reasons: [IngressUnavailable, "*_Deploying", ""]
    bug: https://issues.redhat.com/browse/OCPBUGS-25739
    note: The router is briefly unreachable.
    message: 'router-\w+ is not ready'
    maxDuration: 10m
    persistent: true
    releases: ">=4.21 <5.0"
    topologies: [DualReplica, HighlyAvailable]
    platforms: [VSphere]
    architectures: [s390x]
    expires: 2027-03-01
  - id: slow-network
    rule: time-limit
    operator: network
    byDesign: true
    note: It updates one node at a time.
    releases: [4.20, ">=4.22"]
