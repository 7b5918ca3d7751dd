#!/bin/bash
set -euo pipefail

# An observer starts before the cluster and its kubeconfig exist, and is stopped
# with SIGTERM after the last test step.
exec upgrade-monitor run \
  --policy "${UPGRADE_MONITOR_POLICY}" \
  --suite-name "${UPGRADE_MONITOR_SUITE_NAME}" \
  --scope "${UPGRADE_MONITOR_SCOPE}" \
  --junit-excused flake \
  --wait-for-cluster 4h \
  --until signal
