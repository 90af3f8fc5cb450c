# make run      install what is missing, build, and open Scope
# make test     install what is missing, and run the tests
# make install  into PREFIX: ~/.local, or /usr/local for root
# Also: uninstall dist clean, and the targets in CONTRIBUTING.md

VERSION := 0.2.0
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
FUZZTIME ?= 30s
# What the tests download is kept here, for every checkout to share.
export TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/scope-dev
# One set of flags for everything: each new set compiles gotk3 again, for ten minutes.
export GOFLAGS := -trimpath -buildvcs=false

TESTING := $(TOOLS)/debian-testing

CODEX_VERSION := 0.182.0
CODEX_VERSIONS := 0.183.0 $(CODEX_VERSION) 0.177.4 0.165.0 0.150.0
CODEX_PLATFORM = linux-$(subst amd64,x64,$(shell go env GOARCH))

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.NOTPARALLEL:
.PHONY: build build-all run install uninstall dist test test-unit test-race test-integration test-desktops test-vm test-packages testenv golden demo bench fuzz lint vulncheck clean

export SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
PROVIDE := packaging/provide.sh

# Building

SOURCES := Makefile go.mod go.sum $(shell find bwrap cmd lasso launcher mask packaging session ui -type f ! -name '*_test.go' ! -path '*/testdata/*')
COMPLETIONS := share/bash-completion/completions/scope share/zsh/site-functions/_scope share/fish/vendor_completions.d/scope.fish
BUILT := bin/scope bin/scope-overlay $(COMPLETIONS)
WRITTEN := $(shell cd packaging && find share -type f)

build: $(addprefix build/,$(BUILT))

build/bin/scope: $(SOURCES)
	CGO_ENABLED=0 go build -ldflags '-s -w -X main.version=$(VERSION)' -o $@ ./cmd/scope

build/bin/scope-overlay: $(SOURCES)
	@$(PROVIDE) build
	@test -e $@ || echo 'The first build compiles the GTK bindings, which can take ten minutes.'
	CGO_ENABLED=1 go build -ldflags '-s -w' -o $@ ./cmd/scope-overlay

$(addprefix build/,$(COMPLETIONS)): build/bin/scope
	@mkdir -p $(@D)
	@$< completion $(firstword $(subst -, ,$(word 3,$(subst /, ,$@)))) > $@

build-all: build
	go build ./...

run:
	@$(PROVIDE) build run
	@$(MAKE) --no-print-directory build
	@if [[ $$(build/bin/scope preflight) == *'Codex is not installed'* ]]; then build/bin/scope setup --codex; fi
	@build/bin/scope || (($$? == 130)) # Escape is no failure

clean:
	rm -rf build dist

# Installing

install uninstall: export TARGET = $(DESTDIR)$(INSTALL_PREFIX)
install: export BIN = $(INSTALL_PREFIX)/bin
INSTALL_PREFIX = $(patsubst ~/%,$(HOME)/%,$(PREFIX))

# Desktop files and the unit need absolute paths. After a move, `scope setup` writes new ones.
install: build
	@for file in $(BUILT); do install -D -m "$$([[ $$file == bin/* ]] && echo 755 || echo 644)" "build/$$file" "$$TARGET/$$file"; done
	@path=$$(sed 's/[\\&|]/\\&/g' <<< "$$BIN")'/\2'; [[ $$BIN != *[\ \'\&]* ]] || path=\"$$path\"; \
	for file in $(WRITTEN); do \
		sed -E "s|^(Exec[A-Za-z]*=)/usr/bin/([a-z-]+)|\1$$path|" "packaging/$$file" | install -D -m 644 /dev/stdin "$$TARGET/$$file"; \
	done
	@install -D -m 644 LICENSE "$$TARGET/share/doc/scope-search/copyright"
	@echo "Installed in $$TARGET. Next: scope setup"

uninstall:
	@for file in $(BUILT) $(WRITTEN); do rm -f "$$TARGET/$$file"; done
	@rm -rf "$$TARGET/share/doc/scope-search"
	@echo "Removed from $$TARGET."

dist: export ARCH = $(shell go env GOARCH)
dist: export GLIBC = $(shell grep -aoE 'GLIBC_[0-9.]+' build/bin/scope-overlay | cut -d_ -f2 | sort -V | tail -1)
dist: build $(TOOLS)/bin/nfpm
	rm -rf dist build/package build/tarball && mkdir dist
	@$(MAKE) -s install DESTDIR=build/package PREFIX=/usr > /dev/null
	@$(MAKE) -s install DESTDIR=build/tarball PREFIX=/usr/local > /dev/null
	gzip -9n build/package/usr/share/man/man1/scope.1
	for format in deb rpm archlinux; do VERSION=$(VERSION) $(TOOLS)/bin/nfpm package -f packaging/nfpm.yaml -p $$format -t dist; done
	tar -czf dist/scope-search-$(VERSION)-linux-$$ARCH.tar.gz --owner=0 --group=0 --numeric-owner --sort=name \
		--transform 's|^|scope-search-$(VERSION)/|' -C build/tarball/usr/local bin share
	cd dist && sha256sum scope-search* > SHA256SUMS

# Testing

# Integration tests have the build tag "integration". Unlike a compiler flag, a tag does not recompile gotk3.
list_packages = $(shell go list $(1) -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.Deps}}{{end}}' ./... | awk '$(2) {print $$1}')
UNIT_PACKAGES = $(call list_packages,,/./ && !/gotk3/)
SEPARATE_SUITES := scope/test/desktops scope/test/packages scope/test/bench scope/test/demo scope/test/vm
INTEGRATION_PACKAGES = $(filter-out $(UNIT_PACKAGES) $(SEPARATE_SUITES),$(call list_packages,-tags integration,/./))
INTEGRATION_TEST := go test -tags integration -count=1 -p 1 -timeout 60m

test:
	@$(PROVIDE) build run test
	@$(MAKE) --no-print-directory test-race test-integration

# These two need no display, no system package and no GTK.
test-unit:
	go test $(UNIT_PACKAGES)

test-race:
	go test -race $(UNIT_PACKAGES)

# Each package has namespaces of its own, and spends much of its time waiting.
test-integration: testenv
	$(INTEGRATION_TEST) -p 2 -skip '^TestDesktop' $(INTEGRATION_PACKAGES)

test-desktops: testenv root-for-desktops
	@$(PROVIDE) desktops
	$(INTEGRATION_TEST) ./test/desktops
	$(INTEGRATION_TEST) -run '^TestDesktop' $(INTEGRATION_PACKAGES)

# Hyprland and KWin 6 need a graphics device, so they run in an emulated machine.
test-vm: testenv root-for-desktops root-for-vm
	$(INTEGRATION_TEST) -v ./test/vm

test-packages: testenv dist $(TOOLS)/debian-clean/usr/bin/apt-get
	@$(PROVIDE) packages
	test/packages/install.sh
	$(INTEGRATION_TEST) ./test/packages

# Rewrites the expected output of the commands, after an intended change.
golden: testenv
	rm -rf build/out/golden
	$(INTEGRATION_TEST) ./test/golden -update
	cp build/out/golden/*.txtar test/golden/testdata

demo: testenv
	$(INTEGRATION_TEST) -v ./test/demo

bench: testenv root-for-desktops
	@$(PROVIDE) desktops bench
	$(INTEGRATION_TEST) ./test/bench -run '^$$' -bench . -benchtime 1x
	$(INTEGRATION_TEST) ./test/ocr -run '^$$' -bench Read -benchtime 7x

fuzz: build
	@grep -rEo --include='*_test.go' '^func Fuzz\w+' . | while IFS=': ' read -r file _ name; do \
		echo "$$name"; go test -tags integration "$${file%/*}" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME); \
	done

lint: $(TOOLS)/bin/golangci-lint $(TOOLS)/bin/actionlint
	@$(PROVIDE) build
	$(TOOLS)/bin/golangci-lint run
	$(TOOLS)/bin/actionlint .github/workflows/*.yml

# It downloads the vulnerability database, so it is not part of .ci/run.
vulncheck: $(TOOLS)/bin/govulncheck
	@$(PROVIDE) build
	$< ./...

# What the integration tests run

testenv: build $(CODEX_VERSIONS:%=$(TOOLS)/codex-%/node_modules/.bin/codex) $(TOOLS)/codex-$(CODEX_VERSION).tgz
	@$(PROVIDE) run test

$(TOOLS)/codex-%/node_modules/.bin/codex:
	@$(PROVIDE) npm
	npm install --prefix $(TOOLS)/codex-$* --no-audit --no-fund --ignore-scripts @openai/codex@$*

$(TOOLS)/codex-%.tgz:
	@$(PROVIDE) npm
	cd $(TOOLS) && mv "$$(npm pack --silent @openai/codex@$*-$(CODEX_PLATFORM))" $@

# Today's desktops come from Debian testing. Debian 12's debootstrap knows forky by sid's script.
$(TESTING)/.made:
	@$(PROVIDE) roots
	$(SUDO) rm -rf $(TESTING)
	$(SUDO) eatmydata debootstrap --variant=minbase --include=eatmydata forky $(TESTING) '' sid
	$(SUDO) touch $@

# The copy of a list says what the root holds, whichever checkout has filled it.
root-for-%: $(TESTING)/.made
	@cmp -s test/$*/packages.txt $(TESTING)/.$* || { \
		$(SUDO) test/testenv/fill-root.sh $(TESTING) test/$*/packages.txt && $(SUDO) cp test/$*/packages.txt $(TESTING)/.$*; }

$(TOOLS)/debian-clean/usr/bin/apt-get:
	@$(PROVIDE) roots
	$(SUDO) debootstrap --variant=minbase "$$(. /etc/os-release && echo "$$VERSION_CODENAME")" $(TOOLS)/debian-clean

$(TOOLS)/bin/golangci-lint:
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

$(TOOLS)/bin/actionlint:
	GOBIN=$(@D) go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

$(TOOLS)/bin/govulncheck:
	GOBIN=$(@D) go install golang.org/x/vuln/cmd/govulncheck@v1.10.0

$(TOOLS)/bin/nfpm:
	GOBIN=$(@D) go install github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.46.3
