GOLANGCI_LINT_VERSION := 2.12.2
GOLANGCI_LINT := $(CURDIR)/bin/tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint
CONTROLLER_GEN ?= $(shell go -C hack tool -n controller-gen)
MODULES := . hack
CHART := manifests/chart
OLDEST_KUBERNETES := $(CURDIR)/bin/tools/kubernetes-1.30
# The last release. Its checkout is built once, and kept.
RELEASED_COMMIT := 90578d9
RELEASED := $(CURDIR)/bin/released/$(RELEASED_COMMIT)

.PHONY: build dist demo test test-e2e test-packages compatibility race unit bench chaos soak fuzz lint generate check-generated

# Write every program to bin/.
build:
	go build -o bin/ ./hub/cmd/... ./agent/cmd/...
	go -C hack generate ./...
	go -C hack build -o ../bin/ ./cmd/...

# Write the CLI, the images, the chart and their checksums to dist/. VERSION replaces the chart's.
dist:
	rm -rf dist
	go -C hack run ./tools/dist -root '$(CURDIR)' -version '$(VERSION)'

# Release a good version and three bad ones on a local fleet. KEEP=1 leaves the fleet running.
demo: build
	@bin/fleetwave-sandbox demo $(if $(KEEP),--dir .sandbox)

# The other packages run one at a time beside the e2e specs, which leave some CPU idle. GOGC keeps the fleets' API servers
# from spending much of it on garbage collection.
test: export GOGC := 300
test: build
	$(MAKE) --no-print-directory --jobs 2 test-e2e test-packages

# The specs share two fleets. With one thread each, their 60 processes waste less time on looking for work.
test-e2e:
	GOMAXPROCS=1 $(shell go -C hack tool -n ginkgo) --procs 2 --randomize-all --seed 1 --timeout 90m --label-filter '!canary' ./e2e

test-packages:
	go test -p 1 -count 1 -timeout 30m -skip TestE2E ./...
	go -C hack test -p 1 -count 1 -timeout 30m ./...

# Check that the API has only grown since the last release, and upgrade two fleets from it. Install on the oldest Kubernetes.
compatibility: export GOGC := 300
compatibility: build $(RELEASED)/built $(OLDEST_KUBERNETES)
	PATH="$(OLDEST_KUBERNETES)/bin:$$PATH" bin/fleetwave-sandbox up --dir bin/oldest --clusters 1
	bin/fleetwave-sandbox down --dir bin/oldest
	go -C hack run ./tools/surface '$(RELEASED)' '$(CURDIR)'
	GOMAXPROCS=1 $(shell go -C hack tool -n ginkgo) --procs 2 --timeout 30m --label-filter upgrade ./e2e -- -released '$(RELEASED)'

$(OLDEST_KUBERNETES):
	micromamba create --yes --quiet --prefix '$@' --override-channels --channel conda-forge kubernetes-server=1.30 kubernetes-client=1.30

$(RELEASED)/built:
	rm -rf '$(@D)'
	mkdir -p '$(@D)'
	git archive --output '$(@D)/source.tar' $(RELEASED_COMMIT)
	tar -x -f '$(@D)/source.tar' -C '$(@D)'
	$(MAKE) --no-print-directory -C '$(@D)' build
	touch '$@'

# Every test under the race detector, with the programs built for it too. The e2e specs get a plain sandbox, since
# its etcd would otherwise be too slow for their deadlines.
race: export GOGC := 300
race: export GORACE := halt_on_error=1
race:
	GOFLAGS=-race $(MAKE) --no-print-directory build test-packages
	go -C hack build -o ../bin/ ./cmd/fleetwave-sandbox
	GOFLAGS=-race $(MAKE) --no-print-directory test-e2e

# Only the tests that need no server.
unit:
	go test -short ./...

bench: build
	bin/fleetwave-bench --clusters 1000
	bin/fleetwave-bench --clusters 1000 --releases
	bin/fleetwave-bench --measure handoff

# 200 faults. SEED chooses others.
chaos: build
	go test ./e2e -count 1 -timeout 2h -v -run TestE2E -ginkgo.v -ginkgo.timeout 2h -ginkgo.label-filter chaos -full -chaos-seed $(or $(SEED),1)

# 5,000 revisions, 200 releases at once, 200 broken ones against a canary, and 100 crashing ones beside 100 good ones.
soak: export GOGC := 300
soak: build
	go test ./e2e -count 1 -timeout 4h -v -run TestE2E -ginkgo.v -ginkgo.timeout 4h -ginkgo.label-filter soak -full

# Each fuzz target in turn, for FUZZTIME.
fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$name$$" -fuzzminimizetime 1s -fuzztime $(or $(FUZZTIME),2m) || exit; \
	done

# Its cache holds absolute paths, so checkouts cannot share one.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint: $(GOLANGCI_LINT)
	for module in $(MODULES); do (cd $$module && go vet ./... && $(GOLANGCI_LINT) run ./...) || exit; done

$(GOLANGCI_LINT):
	if command -v micromamba >/dev/null; then \
		micromamba create --yes --quiet --prefix $(abspath $(@D)/..) --override-channels --channel conda-forge golangci-lint=$(GOLANGCI_LINT_VERSION); \
	else \
		GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION); \
	fi

# Deep copies, CRDs, roles and the API reference.
generate:
	$(CONTROLLER_GEN) object crd paths=./apis/... output:crd:dir=$(CHART)/files/crds
	$(CONTROLLER_GEN) rbac:roleName=fleetwave-hub,fileName=hub.yaml paths=./hub/internal/controller paths=./hub/internal/addon output:rbac:dir=$(CHART)/files/roles
	$(CONTROLLER_GEN) rbac:roleName=fleetwave-reporter,fileName=reporter.yaml paths=./agent/internal/report output:rbac:dir=$(CHART)/files/roles
	$(CONTROLLER_GEN) rbac:roleName=fleetwave-agent,fileName=agent.yaml paths=./agent/internal/controller output:rbac:dir=$(CHART)/files/roles
	go -C hack run ./tools/apidoc ../$(CHART)/files/crds > docs/api.md

check-generated: generate
	for module in $(MODULES); do go -C $$module mod tidy -diff || exit; done
	@changed=$$(git status --porcelain -- apis manifests docs/api.md); \
	if [ -n "$$changed" ]; then echo "Run make generate, and commit:"; echo "$$changed"; exit 1; fi
