.PHONY: packages

AGENT_DOWNLOADS := backend/tunediff/server/downloads
AGENT_ARCHES := amd64 arm64
AGENT_BINARIES := $(AGENT_ARCHES:%=$(AGENT_DOWNLOADS)/tunediff-agent-linux-%)
NFPM ?= $(or $(shell command -v nfpm),go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.41.3)

build: $(AGENT_DOWNLOADS)/SHA256SUMS

$(AGENT_DOWNLOADS)/tunediff-agent-linux-%: $(AGENT_SOURCES)
	cd agent && GOOS=linux GOARCH=$* go build -trimpath -ldflags '-s -w' -o $(abspath $@) ./cmd/tunediff-agent
	@touch $@

$(AGENT_DOWNLOADS)/SHA256SUMS: $(AGENT_BINARIES) bin/tunediff-agent
	bin/tunediff-agent version | cut -d' ' -f2 > $(@D)/VERSION
	cd $(@D) && sha256sum $(notdir $(AGENT_BINARIES)) > $(@F)

packages: $(AGENT_DOWNLOADS)/SHA256SUMS ## deb and rpm packages of the agent, in dist/
	@mkdir -p dist
	for arch in $(AGENT_ARCHES); do for format in deb rpm; do \
		ARCH=$$arch VERSION=$$(cat $(AGENT_DOWNLOADS)/VERSION) BINARIES=$(AGENT_DOWNLOADS) \
		$(NFPM) package --config packaging/nfpm.yaml --packager $$format --target dist; \
	done; done
