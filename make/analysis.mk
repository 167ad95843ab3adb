.PHONY: bench bench-analysis

bench: bench-analysis

bench-analysis: $(PYTHON_DEPS) ## CPU time to analyse the largest recorded bundles, or BUNDLES
	$(VENV)/python -m lab.bench.analysis $(BUNDLES)
