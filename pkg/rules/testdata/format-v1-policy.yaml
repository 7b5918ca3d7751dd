# Version 1 of the policy format, with every key. People keep files like this
# one, so it must load for good: never edit it, add another beside it.
timeLimit:
  default: 25m
  operators: {machine-config: 2h, network: 45m}
  maxNodes: 120
scaleUp: {settle: 1m, max: 20m}
upgrade: {settle: 3m, rolloutQuiet: 4m}
announcesUpgrade: {after: 6m}
degradedFlapping: {count: 4, within: 15m}
crashLoop: {after: 7m, nodeSettle: 8m}
stages:
  - [etcd, kube-apiserver]
  - ["*"]
  - [machine-config]
topologies: [HighlyAvailable, SingleReplica]
rules:
  available: blocking
  degraded: informing
  scale-up: off
