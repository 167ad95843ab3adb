.PHONY: chaos bench-operations

chaos: $(PYTHON_DEV_DEPS) ## Break the server during uploads, and check that nothing is lost or doubled
	@scripts/system-packages.sh test
	$(VENV)/python -m lab.chaos fleet $(ARGS)
	$(VENV)/python -m lab.chaos embedded $(ARGS)

bench-operations: $(PYTHON_DEV_DEPS) ## Time and memory of backup, restore and /metrics at 10,000 hosts
	@scripts/system-packages.sh stack
	$(VENV)/python -m lab.bench.operations
