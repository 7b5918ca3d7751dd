#!/bin/bash
set -euo pipefail

# An observer starts before the cluster exists, and gets SIGTERM after the last
# test step. Its $SHARED_DIR is a copy made at the start, and its $KUBECONFIG a
# copy of the first kubeconfig. What the steps write later shows only in the mount.
shared=$(dirname "${KUBECONFIGMINIMAL:-/var/run/secrets/ci.openshift.io/multi-stage/kubeconfig-minimal}")
hosted="${shared}/nested_kubeconfig"
installed="${shared}/kubeconfig"
if [[ -z "${KUBECONFIGMINIMAL:-}" ]]; then
  installed="${KUBECONFIG:?}" # A cluster claimed from a pool has its own.
fi
ready="$(mktemp -d)/ready"

case "${UPGRADE_MONITOR_CLUSTER}" in
  auto) wanted_kubeconfig() { if [[ -s "${hosted}" ]]; then echo "${hosted}"; else echo "${installed}"; fi; } ;;
  hosted) wanted_kubeconfig() { echo "${hosted}"; } ;;
  management) wanted_kubeconfig() { echo "${installed}"; } ;;
  *)
    echo "UPGRADE_MONITOR_CLUSTER must be auto, hosted or management." >&2
    exit 2
    ;;
esac

# The way to a disconnected or private cluster, if a step has left one.
proxy_conf() {
  if [[ -f "${shared}/proxy-conf.sh" ]]; then cat "${shared}/proxy-conf.sh"; fi
}

start_monitor() {
  kubeconfig=$(wanted_kubeconfig)
  proxy=$(proxy_conf)
  echo "Watching the cluster of ${kubeconfig}"
  (
    eval "${proxy}"
    exec upgrade-monitor run \
      --kubeconfig "${kubeconfig}" \
      --policy "${UPGRADE_MONITOR_POLICY}" \
      --suite-name "${UPGRADE_MONITOR_SUITE_NAME}" \
      --scope "${UPGRADE_MONITOR_SCOPE}" \
      --junit-excused flake \
      --junit-informing "${UPGRADE_MONITOR_INFORMING}" \
      --ready-file "${ready}" \
      --wait-for-cluster 72h \
      --until signal
  ) &
}

# What it has recorded is of the wrong cluster, or nothing, so it is not judged.
discard_monitor() {
  kill -KILL $! 2>/dev/null || true
  wait $! 2>/dev/null || true
  rm -f "${ready}" "${ARTIFACT_DIR}/recording.jsonl"
}

# A process reads its proxy settings once. Later ones are of no use to a monitor
# that has reached the cluster, which must keep its recording.
outdated() {
  [[ "$(wanted_kubeconfig)" != "${kubeconfig}" && "${kubeconfig}" != "${hosted}" ]] ||
    [[ ! -e "${ready}" && "$(proxy_conf)" != "${proxy}" ]]
}

stopping=no
trap 'stopping=yes' INT TERM
start_monitor
while [[ "${stopping}" == no ]] && kill -0 $! 2>/dev/null; do
  if outdated; then
    discard_monitor
    start_monitor
  fi
  sleep 1 || true
done

# A second signal must not end the pod while the reports are being written.
trap '' INT TERM
kill -TERM $! 2>/dev/null || true
wait $!
