GOLANGCI_VERSION := v2.15.0
GOLANGCI := $(CURDIR)/.cache/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
MODULES := . terraform/typedattr platform/kubevirtattr/apitest examples/provider examples/platform

.PHONY: test kubevirt race libvirt acceptance demo lint fuzz bench bench-typed growth install-check api-check

test: ## Unit tests; needs only Go
	go test ./...
	go -C terraform/typedattr test ./...
	go -C examples/platform test ./...
	scripts/example-tests

race: ## The tests named Concurrent, again under the race detector; needs a C compiler
	scripts/test-files '^func Test\w*Concurrent' -race -run Concurrent

libvirt: ## Comparisons with real virsh and a private libvirtd
	scripts/with-libvirtd scripts/test-files '^//go:build libvirt' -tags libvirt -count=1 -timeout=30m

kubevirt: ## The KubeVirt preset against a private API server, and the API's own types
	scripts/with-kubernetes go -C platform/kubevirtattr/apitest test -count=1 ./...

acceptance: ## The example provider on real Terraform and OpenTofu
	scripts/acceptance

demo: ## A real apply, a clean plan and a one-line diff
	scripts/demo

lint: $(GOLANGCI) ## gofmt, go mod tidy and golangci-lint, which includes go vet, in every module
	@unformatted=$$(git ls-files -z '*.go' | xargs -0 gofmt -l) && test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	set -e; for module in $(MODULES); do \
		(cd $$module && go mod tidy -diff && $(GOLANGCI) run --allow-parallel-runners ./...); \
	done

fuzz: ## Every fuzz target, for FUZZTIME (5m) each and JOBS (1) at a time
	scripts/fuzz

bench: ## The speed table of docs/performance.md
	go run ./tools/bench

bench-typed: ## The table of docs/typed.md
	go -C terraform/typedattr test -run '^$$' -bench Overhead -benchtime 10x .

growth: ## The growth table, under a cap of 4 GiB and five minutes
	go build -o .cache/bench ./tools/bench
	ulimit -v 4194304 && timeout 300 .cache/bench -growth

install-check: ## A new module takes this one and typedattr from git and from a zip, and runs their examples
	scripts/install-check

api-check: ## What the last release's manual shows is still there, or CHANGELOG.md announces the break
	scripts/api-check

$(GOLANGCI):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
