GO ?= go
PACKAGES ?= ./...
TEST_TIMEOUT ?= 45m
VERSION ?= $(shell git describe --tags --always --dirty)

# The same folder as Go's os.UserCacheDir.
ifeq ($(shell uname -s),Darwin)
CACHE := $(HOME)/Library/Caches/upgrade-monitor
else
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/upgrade-monitor
endif

LINT_VERSION := v2.15.0
LINT_DIR := $(CACHE)/golangci-lint-$(LINT_VERSION)

# The race detector needs cgo, which Go turns off when there is no C compiler.
RACE ?= $(if $(filter 1,$(shell $(GO) env CGO_ENABLED)),-race)

.PHONY: build demo test servers lint lint-exceptions vet docs bench dist clean

build:
	$(GO) build -o bin/upgrade-monitor ./cmd/upgrade-monitor

# Acts out a short upgrade on a real API server while the binary watches.
demo: build
	$(GO) build -o bin/demo ./hack/demo
	@bin/demo -monitor bin/upgrade-monitor -artifact-dir _artifacts

test: servers
	@$(if $(RACE),,echo "WARNING: testing without the race detector, which needs a C compiler and CGO_ENABLED=1." >&2)
	$(GO) test $(RACE) -count=1 -timeout $(TEST_TIMEOUT) $(PACKAGES)

# Finds or installs kube-apiserver, etcd and the tools that specs run, or says what to install.
servers:
	@$(GO) run $(RACE) ./hack/servers

lint:
	@test -x "$(LINT_DIR)/golangci-lint" || \
		GOBIN="$(LINT_DIR)" $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	"$(LINT_DIR)/golangci-lint" run $(PACKAGES)

lint-exceptions: build
	bin/upgrade-monitor exceptions lint exceptions

vet:
	$(GO) vet $(PACKAGES)

docs: build
	bin/upgrade-monitor rules --output markdown > docs/rules.md

bench: build
	$(GO) run ./hack/bench/recorder -monitor bin/upgrade-monitor
	$(GO) run ./hack/bench/check -monitor bin/upgrade-monitor
	$(GO) run ./hack/bench/simulator

# PLATFORMS="linux/amd64 darwin/arm64" builds only those.
dist:
	$(GO) run ./hack/dist -version "$(VERSION)" $(if $(PLATFORMS),-platforms "$(PLATFORMS)")

clean:
	rm -rf bin dist _artifacts
