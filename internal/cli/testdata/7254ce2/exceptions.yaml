# The key that commit 7254ce2 added to the exception format. It must load for good: never edit it.
exceptions:
  - id: dns-degraded
    rule: degraded
    operator: dns
    reasons: [NoPods]
    bug: https://issues.example.com/1
    note: Its pods are briefly gone.
    maxDuration: 1m
    during: upgrade
