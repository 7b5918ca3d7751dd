exceptions:
  - id: demo-etcd-member-restart
    rule: degraded
    operator: etcd
    reasons: [EtcdMembers_UnhealthyMembers]
    byDesign: true
    note: Made up for the demo, to show a known violation being excused.
