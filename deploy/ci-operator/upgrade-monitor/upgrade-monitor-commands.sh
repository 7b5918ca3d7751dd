#!/bin/bash
set -euo pipefail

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
  -- oc adm upgrade --to-image "${OPENSHIFT_UPGRADE_RELEASE_IMAGE_OVERRIDE}" --allow-explicit-upgrade --force
