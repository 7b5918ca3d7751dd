#!/bin/bash
set -euo pipefail

# In a HyperShift job $KUBECONFIG is the management cluster's, which may be shared,
# and a hosted cluster is upgraded through its HostedCluster, not by oc adm upgrade.
if [[ -e "${SHARED_DIR}/nested_kubeconfig" && "${UPGRADE_MONITOR_CLUSTER}" != management ]]; then
  echo "This step cannot upgrade a hosted cluster: use the step upgrade-monitor-observe beside the job's own upgrade." >&2
  echo "To upgrade the management cluster, set UPGRADE_MONITOR_CLUSTER to management." >&2
  exit 2
fi

# The way to a disconnected or private cluster, if the install left one.
if [[ -f "${SHARED_DIR}/proxy-conf.sh" ]]; then
  # shellcheck source=/dev/null
  source "${SHARED_DIR}/proxy-conf.sh"
fi

# exec lets a signal reach the monitor, which then still writes to ARTIFACT_DIR.
# CI's releases are unsigned and in no update graph, hence the last two flags.
exec upgrade-monitor run \
  --policy "${UPGRADE_MONITOR_POLICY}" \
  --suite-name "${UPGRADE_MONITOR_SUITE_NAME}" \
  --timeout "${UPGRADE_MONITOR_TIMEOUT}" \
  --junit-excused flake \
  --junit-informing "${UPGRADE_MONITOR_INFORMING}" \
  -- oc adm upgrade --to-image "${OPENSHIFT_UPGRADE_RELEASE_IMAGE_OVERRIDE}" --allow-explicit-upgrade --force
