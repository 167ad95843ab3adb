.PHONY: apply-vectors

apply-vectors: $(PYTHON_DEV_DEPS) ## After changing the allowlist or an editor: renew what the agent and the engine share
	cp agent/internal/allowlist/allowlist.json backend/tunediff/engine/editors/
	PYTHONPATH=backend $(VENV)/python -m tests.engine.editors.apply_vectors
