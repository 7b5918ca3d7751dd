# Made-up streams with everyday damage, each with the exit codes that are right.
- name: pool-works-in-a-break
  about: verdict
  story: A pool's whole rollout falls in a restart of its watch, and dns is down meanwhile.
  exit: [1, 3]
- name: no-pools-then-error
  about: verdict
  story: Pools were not watched, and the operators' watch ends in an ERROR after Completed.
  exit: [3]
- name: hosted-file-torn
  about: verdict
  story: A hosted cluster, whose operators' file is torn after Completed.
  exit: [3]
- name: cut-after-a-dummy
  about: verdict
  story: The operators' file ends half a second after a dummy operator is created.
  exit: [0, 3]
- name: stall-in-two-files
  about: verdict
  story: An operator stalls, so its file ends early. The ClusterVersion goes on naming it.
  exit: [1]
- name: watch-dies-within-a-stage
  about: verdict
  story: The operators' watch dies unnoticed, and the ClusterVersion goes on to another of the same stage.
  exit: [3]
- name: middle-part-missing
  about: verdict
  story: A stream was split into three files, and the one with an outage is missing.
  exit: [1, 3]
- name: node-comes-and-goes
  about: verdict
  story: A node comes and goes in a restart of the nodes' watch, and dns goes Progressing over it.
  exit: [1, 3]
