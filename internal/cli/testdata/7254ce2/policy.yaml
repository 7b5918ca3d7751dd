# The keys that commit 7254ce2 added to the policy format. It must load for good: never edit it.
upgrade: {stalledDrain: 2m}
upgradeTime:
  default: 2h
  clusters: {AWS: 95m}
nodeUpdate: {node: 20m, pool: 40m}
conditionRules:
  - name: upgradeable
    condition: Upgradeable
    status: "False"
    level: blocking
    operators: [dns]
    longerThan: 5m
    sentence: should stay upgradeable
