.PHONY: bench bench-scale

bench: bench-scale ## The analysis, dashboard and scale benchmarks

bench-scale: $(PYTHON_DEPS) ## 10,000 hosts on PostgreSQL, Redis and Celery (15 minutes; ARGS=--help)
	@scripts/system-packages.sh stack
	$(VENV)/python -m lab.bench.scale $(ARGS)
