# Copy this to .github/workflows/, and put a kubeconfig that may start an upgrade
# in the secret KUBECONFIG. The runner must be able to reach the API server.
name: Upgrade conformance

on:
  workflow_dispatch:
    inputs:
      version:
        description: The release to upgrade to, such as 4.22.1
        required: true
      policy:
        description: default or strict
        default: default

permissions:
  contents: read

# A cluster takes one upgrade at a time.
concurrency: upgrade-conformance

jobs:
  upgrade:
    runs-on: ubuntu-latest
    timeout-minutes: 330
    steps:
      - uses: actions/checkout@v5
        with:
          repository: upgrade-conformance/upgrade-monitor
          ref: main # Pin a tag or a commit, so that the rules change only when you say.
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install upgrade-monitor
        run: go install ./cmd/upgrade-monitor
      - uses: redhat-actions/openshift-tools-installer@v1
        with:
          oc: latest

      - name: Write the kubeconfig
        env:
          CONTENT: ${{ secrets.KUBECONFIG }}
        run: |
          umask 077
          printf '%s\n' "$CONTENT" > "$RUNNER_TEMP/kubeconfig"

      # --timeout is under the job's, so that a stuck upgrade still gets its reports.
      - name: Upgrade and judge
        env:
          VERSION: ${{ inputs.version }}
          POLICY: ${{ inputs.policy }}
        run: |
          export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
          exec upgrade-monitor run --policy "$POLICY" --timeout 5h --artifact-dir artifacts --output markdown \
            -- oc adm upgrade --to "$VERSION" >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: upgrade-conformance
          path: artifacts
