# Run it with `make dist`, which sets $VERSION and puts PLATFORMS in place of the targets.
version: 2
project_name: upgrade-monitor
dist: bin/release

builds:
  - &monitor
    id: monitor
    binary: upgrade-monitor
    main: ./cmd/upgrade-monitor
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    mod_timestamp: "946684800" # The same time as the documents'.
    ldflags: ["-s -w -X github.com/upgrade-conformance/upgrade-monitor/internal/version.release={{ .Version }}"]
  - <<: *monitor
    id: rehearsal
    binary: upgrade-rehearsal
    main: ./cmd/upgrade-rehearsal

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    # Owners and times are fixed, so that the same source gives the same checksums.
    builds_info: {owner: root, group: root, mode: 0755}
    # The manual, and all that it links to.
    files:
      - {src: LICENSE, info: &document {owner: root, group: root, mode: 0644, mtime: "2000-01-01T00:00:00Z"}}
      - {src: README.md, info: *document}
      - {src: CHANGELOG.md, info: *document}
      - {src: docs, info: *document}
      - {src: deploy, info: *document}
      - {src: examples, info: *document}
      - {src: exceptions/*.yaml, info: *document}
      - {src: exceptions/schema.json, info: *document}
      - {src: internal/recording/testdata/format-v1.jsonl, info: *document}

checksum:
  name_template: "{{ .ProjectName }}_{{ .Version }}_checksums.txt"

snapshot:
  version_template: "{{ .Env.VERSION }}"
