.PHONY: chaos

chaos: $(PYTHON_DEV_DEPS) ## Break the server during uploads, and check that nothing is lost or doubled
	@scripts/system-packages.sh test
	$(VENV)/python -m lab.chaos fleet $(ARGS)
	$(VENV)/python -m lab.chaos embedded $(ARGS)
