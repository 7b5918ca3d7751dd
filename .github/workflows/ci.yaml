name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # On its own, so that a slip in an entry is reported long before the tests end.
  exceptions:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 2 # A pull request is checked out as a merge, whose first parent is the base branch.
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Lint the exceptions
        run: |
          echo "::add-matcher::.github/exceptions-matcher.json"
          go run ./cmd/upgrade-monitor exceptions lint exceptions
      - name: Show what the change does to the exceptions
        if: github.event_name == 'pull_request'
        shell: bash
        run: |
          git archive HEAD^1 exceptions | tar -x -C "$RUNNER_TEMP"
          go run ./cmd/upgrade-monitor exceptions diff "$RUNNER_TEMP/exceptions" exceptions \
            testdata/traces testdata/operator-traces --output markdown >> "$GITHUB_STEP_SUMMARY"

  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # apidiff compares with the last release.
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: .ci/run

  dist:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make dist-check
