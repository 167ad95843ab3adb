.PHONY: bench-pasted

bench-pasted: $(PYTHON_DEV_DEPS) ## Time to import and analyse pasted text, at two sizes
	$(VENV)/python -m lab.bench.pasted
