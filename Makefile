GO ?= go
PACKAGES ?= ./...
TEST_TIMEOUT ?= 45m
# One more than there are cores, since specs with a server or a browser often wait.
PACKAGES_AT_ONCE ?= $(shell echo $$(($$(getconf _NPROCESSORS_ONLN) + 1)))
# The end-to-end specs run beside the other packages, in this many processes with a cluster each.
E2E_AT_ONCE ?= 2
VERSION ?= $(shell git describe --tags --always --dirty)

# The same folder as Go's os.UserCacheDir.
ifeq ($(shell uname -s),Darwin)
CACHE := $(HOME)/Library/Caches/upgrade-monitor
else
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/upgrade-monitor
endif

LINT_VERSION := v2.15.0
LINT_DIR := $(CACHE)/golangci-lint-$(LINT_VERSION)

APIDIFF_VERSION := v0.0.0-20261211212107-2c960c75c82f
APIDIFF_DIR := $(CACHE)/apidiff-$(APIDIFF_VERSION)
# The last release, whose exported names must keep working.
API_BASE ?= 7254ce2

# Compiled only where it is not on PATH and conda-forge is out of reach.
GORELEASER_MODULE := github.com/goreleaser/goreleaser/v2@v2.11.2
GORELEASER_DIR := $(CACHE)/goreleaser-from-source
TARGETS = $(subst /,_,$(PLATFORMS:%=%,))

# The race detector needs cgo, which Go turns off when there is no C compiler.
RACE ?= $(if $(filter 1,$(shell $(GO) env CGO_ENABLED)),-race)

.PHONY: build demo quick test test-e2e test-packages servers linter lint lint-exceptions vet example apidiff generate bench dist dist-check clean

build:
	$(GO) build -o bin/ ./cmd/upgrade-monitor ./cmd/upgrade-rehearsal

# Acts out a short upgrade on a real API server while the binary watches.
demo: build
	$(GO) build -o bin/demo ./hack/demo
	@bin/demo -monitor bin/upgrade-monitor -artifact-dir _artifacts

TESTED = $(shell $(GO) list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' $(PACKAGES))
FOLDERS = $(patsubst $(shell $(GO) list -m)/%,./%,$(TESTED))
LABELLED = $(sort $(patsubst %/,%,$(dir $(shell grep -l 'Label."' $(addsuffix /*_test.go,$(FOLDERS)) /dev/null))))
UNLABELLED = $(filter-out $(LABELLED),$(FOLDERS))

# Every spec that needs no server and no browser. Go caches no result of a run with
# a Ginkgo flag, so only the packages that have labels get the filter.
quick:
	$(if $(UNLABELLED),$(GO) test $(UNLABELLED))
	$(if $(LABELLED),$(GO) test $(LABELLED) -ginkgo.label-filter='!server && !browser')

# Ends by listing the specs that skipped. With NO_SKIPS=1, a skip is a failure.
test: servers
	@$(if $(RACE),,echo "WARNING: testing without the race detector, which needs a C compiler and CGO_ENABLED=1." >&2)
	@$(MAKE) --no-print-directory --keep-going --jobs=2 test-e2e test-packages; \
		tested=$$?; \
		$(GO) list -f '{{.Dir}}/ginkgo-report.json' $(PACKAGES) | $(GO) run ./hack/skips $(if $(NO_SKIPS),-fail) && exit $$tested

E2E = $(filter %/test/e2e,$(shell $(GO) list $(PACKAGES)))
NOT_E2E = $(filter-out %/test/e2e,$(shell $(GO) list $(PACKAGES)))

test-e2e:
	$(if $(E2E),$(GO) run github.com/onsi/ginkgo/v2/ginkgo $(RACE) --procs=$(E2E_AT_ONCE) --timeout=$(TEST_TIMEOUT) \
		--succinct --json-report=ginkgo-report.json --keep-separate-reports $(E2E_FLAGS) ./test/e2e)

test-packages:
	@$(if $(NOT_E2E),$(GO) test $(RACE) -p $(PACKAGES_AT_ONCE) -count=1 -timeout $(TEST_TIMEOUT) $(NOT_E2E) \
		-ginkgo.json-report=ginkgo-report.json)

# Finds or installs kube-apiserver, etcd and the tools that specs run, or says what to install.
servers:
	@$(GO) run $(RACE) ./hack/servers

linter:
	@test -x "$(LINT_DIR)/golangci-lint" || \
		GOBIN="$(LINT_DIR)" $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

lint: linter
	"$(LINT_DIR)/golangci-lint" run $(PACKAGES)

# Tests, lints, builds and runs the module that docs/writing-rules.md makes. Its rule must be in the report.
example: linter
	cd examples/teamrules && $(GO) test -count=1 . && $(GO) build -o ../../bin/teamrules .
	cd examples/teamrules && "$(LINT_DIR)/golangci-lint" run --disable gomoddirectives .
	bin/teamrules check testdata/traces/clean/watch.jsonl.gz --artifact-dir _artifacts/example
	grep -m 1 'should stay Upgradeable' _artifacts/example/junit_upgrade-conformance.xml

apidiff:
	@test -x "$(APIDIFF_DIR)/apidiff" || GOBIN="$(APIDIFF_DIR)" $(GO) install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)
	@GO="$(GO)" hack/apidiff.sh "$(APIDIFF_DIR)/apidiff" $(API_BASE)

lint-exceptions: build
	bin/upgrade-monitor exceptions lint exceptions

vet:
	$(GO) vet $(PACKAGES)

# Rewrites what is derived from the built-in rules.
generate:
	$(GO) test -count=1 ./pkg/rules -ginkgo.focus 'derived from the built-in rules' -update
	$(GO) build -o bin/ ./cmd/upgrade-monitor ./cmd/upgrade-rehearsal
	bin/upgrade-monitor rules --output markdown > docs/rules.md

bench: build
	$(GO) run ./hack/bench/recorder -monitor bin/upgrade-monitor
	$(GO) run ./hack/bench/check -monitor bin/upgrade-monitor
	$(GO) run ./hack/bench/simulator
	$(GO) run ./hack/bench/estimate
	$(GO) run ./hack/bench/probes
	$(GO) run ./hack/bench/trend -monitor bin/upgrade-monitor

# PLATFORMS="linux/amd64 darwin/arm64" builds only those.
# GoReleaser takes no targets on its command line, so they go into its configuration.
dist:
	@echo "$(VERSION)" | grep -Eqx '[0-9A-Za-z][0-9A-Za-z.+-]*' || \
		{ echo 'The version "$(VERSION)" is not one such as v1.2.0; run `make dist VERSION=v1.2.0`.' >&2; exit 2; }
	goreleaser=$$($(GO) run ./hack/servers -goreleaser) || \
		{ goreleaser="$(GORELEASER_DIR)/goreleaser"; GOBIN="$(GORELEASER_DIR)" $(GO) install $(GORELEASER_MODULE); } && \
	sed '$(if $(PLATFORMS),s|targets: .*|targets: [$(TARGETS)]|)' .goreleaser.yaml | \
		VERSION="$(VERSION)" "$$goreleaser" release --snapshot --clean --timeout 2h --config -
	mkdir -p dist
	mv bin/release/upgrade-monitor_$(VERSION)_* dist/

# Builds this machine's archive, and uses it outside the checkout.
dist-check: PLATFORMS = $(shell $(GO) env GOOS)/$(shell $(GO) env GOARCH)
dist-check: dist
	hack/dist-check.sh "dist/upgrade-monitor_$(VERSION)_$(shell $(GO) env GOOS)_$(shell $(GO) env GOARCH).tar.gz" "$(VERSION)"

clean:
	rm -rf bin dist _artifacts
