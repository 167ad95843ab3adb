.PHONY: fuzz bench-refusals

FUZZ_SECONDS ?= 60

fuzz: test-setup ## Fuzz the readers, editors, redactors, agent and API: FUZZ_SECONDS=60 ONLY=PATTERN
	PYTHONPATH=backend $(VENV)/python -m tests.fuzz --seconds $(FUZZ_SECONDS) --only '$(ONLY)'

bench-refusals: $(PYTHON_DEV_DEPS) ## CPU time and memory to refuse an input past each limit
	PYTHONPATH=backend $(VENV)/python -m tests.limits.oversized
