version: "2"

run:
  tests: true
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - ginkgolinter
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - gomoddirectives
    - intrange
    - lll
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        no-test-framework-in-the-binary:
          files: ["**/cmd/**", "**/internal/**", "!**/internal/testing/chrome/**", "!$test"]
          deny:
            - pkg: github.com/onsi
              desc: the binary, the demo and the benchmarks link neither Ginkgo nor Gomega
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
    ginkgolinter:
      forbid-focus-container: true
    govet:
      enable: [nilness, sortslice, unusedwrite]
    lll:
      line-length: 120
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
        - name: context-keys-type
        - name: dot-imports
          arguments:
            - allowedPackages:
                - github.com/onsi/ginkgo/v2
                - github.com/onsi/gomega
                - github.com/onsi/gomega/gstruct
        - name: error-return
        - name: error-strings
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: unreachable-code
        - name: var-declaration
    staticcheck:
      # revive covers comments, names and dot imports. The QF checks are editor hints.
      checks: [all, -ST1000, -ST1001, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, "-QF*"]
  exclusions:
    rules:
      # A deferred Close is for readers. A writer's must be checked where it returns.
      - linters: [errcheck]
        source: 'defer .*\.Close\(\)'

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/upgrade-conformance/upgrade-monitor]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
