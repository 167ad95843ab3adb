# `make help` lists the targets.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

PYTHON ?= python3
PORT ?= 8000
DATA_DIR ?= .data

export CGO_ENABLED := 0

VENV := .venv/bin
WEB := backend/tunediff/server/web/index.html
PYTHON_DEPS := .venv/.installed
PYTHON_DEV_DEPS := .venv/.installed-dev
NODE_DEPS := frontend/node_modules/.package-lock.json
# Folders are listed too, so that deleting a file causes a rebuild.
AGENT_SOURCES := $(shell find agent -not -path '*/testdata/*')
WEB_SOURCES := $(shell find frontend/src) $(wildcard frontend/*.*)

.PHONY: help build run run-stack test lint test-agent test-backend test-frontend test-e2e \
	test-samples test-setup lock clean

help:
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 20

build: bin/tunediff bin/tunediff-agent $(WEB) ## Install dependencies and build everything

run: build ## Run the embedded server, with this machine's agent enrolled
	@exec $(VENV)/python -m scripts.run --data-dir $(DATA_DIR)/embedded --port $(PORT)

run-stack: build ## The same on private PostgreSQL and Redis servers, with Celery workers
	@scripts/system-packages.sh stack
	@exec $(VENV)/python -m scripts.run --data-dir $(DATA_DIR)/stack --port $(PORT) --stack

test: lint test-agent test-frontend test-backend test-e2e ## Every check and test

test-setup: build $(PYTHON_DEV_DEPS)
	@scripts/system-packages.sh test

lint: build $(PYTHON_DEV_DEPS) ## Linters, type checkers and import rules
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy
	$(VENV)/lint-imports
	cd agent && (! gofmt -l . | grep .) && go vet ./... && go tool staticcheck ./...
	cd frontend && npm run -s lint && npm run -s typecheck && npm run -s api:check

test-agent: test-setup ## The agent's tests alone
	@[ $$(id -u) = 0 ] || echo 'LAB TESTS NOT RUN: the live agent tests need root' >&2
	cd agent && go test -parallel 4 ./...

test-frontend: $(NODE_DEPS) ## The dashboard's unit tests alone
	cd frontend && npm run -s test

# Lab tests measure real load, so they get the machine to themselves.
test-backend: lab-setup ## The engine's, server's and lab's tests alone
	$(VENV)/pytest -q -n 2 -m 'not samples and not lab'
	$(VENV)/pytest -q -m 'lab and not samples'

test-e2e: test-setup ## The browser tests alone
	cd frontend && npx playwright test

test-samples: test-setup ## Readers and editors on other people's files: SAMPLES=DIR
	SAMPLES=$(abspath $(SAMPLES)) $(VENV)/pytest -q -n 2 -m samples

LOCK := $(VENV)/uv pip compile -q pyproject.toml --universal --python-version 3.11 \
	--no-header --no-annotate
lock: $(VENV)/uv ## Pin the Python dependencies after editing pyproject.toml
	$(LOCK) -o requirements.txt
	$(LOCK) --extra dev -c requirements.txt -o requirements-dev.txt

clean: ## Remove what was built and installed; data stays
	rm -rf .venv .build bin frontend/node_modules $(dir $(WEB)) $(AGENT_DOWNLOADS) dist

$(VENV)/uv:
	@scripts/check-toolchain.sh $(PYTHON)
	$(PYTHON) -m venv .venv
	$(VENV)/pip install -q --disable-pip-version-check uv

$(PYTHON_DEPS): requirements.txt pyproject.toml | $(VENV)/uv
	$(VENV)/uv pip install -q --compile-bytecode --python $(VENV)/python -r requirements.txt -e .
	@touch $@

$(PYTHON_DEV_DEPS): requirements-dev.txt $(PYTHON_DEPS)
	$(VENV)/uv pip install -q --compile-bytecode --python $(VENV)/python -r requirements-dev.txt
	@touch $@

bin/tunediff: | $(PYTHON_DEPS)
	@mkdir -p bin
	ln -sf ../$(VENV)/tunediff $@

bin/tunediff-agent: $(AGENT_SOURCES)
	cd agent && go build -trimpath -ldflags '-s -w' -o ../$@ ./cmd/tunediff-agent
	@touch $@

$(NODE_DEPS): frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund --loglevel=error
	@touch $@

$(WEB): $(NODE_DEPS) $(WEB_SOURCES)
	cd frontend && npm run -s build -- --logLevel warn

-include make/*.mk
