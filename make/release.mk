.PHONY: release-fixtures

release-fixtures: test-setup ## Store this version's database, agent state and API for later tests (root)
	PYTHONPATH=backend $(VENV)/python -m tests.server.compatibility.store_release $(ARGS)
