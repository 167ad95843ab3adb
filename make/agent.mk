.PHONY: bench-agent agent-arm64

bench-agent: bin/tunediff-agent $(PYTHON_DEV_DEPS) ## The agent's cost, beside sadc and node_exporter (root, 5 minutes)
	cd agent && go test -c -trimpath -ldflags '-s -w' -o ../bin/agent-soak.test ./cmd/tunediff-agent
	$(VENV)/python -m lab.bench.agent $(ARGS)

agent-arm64: ## Build the agent for arm64, as bin/tunediff-agent-arm64
	cd agent && GOARCH=arm64 go build -trimpath -ldflags '-s -w' -o ../bin/tunediff-agent-arm64 ./cmd/tunediff-agent
