.PHONY: demo demo-record screenshots bench bench-dashboard

BROWSER_TOOL := cd frontend && npx playwright test --config playwright.tools.config.ts

demo: build ## Run a server with hosts that were recorded in the lab
	@bin/tunediff demo load --data-dir $(DATA_DIR)/demo
	@exec bin/tunediff serve --data-dir $(DATA_DIR)/demo --port $(PORT)

demo-record: lab-setup ## Record the demo's bundles and load tests again (root)
	$(VENV)/python -m lab.demo_recording

screenshots: test-setup ## Shoot every page into .build/screenshots, and the best into docs/images
	$(BROWSER_TOOL) screenshots

bench: bench-dashboard

bench-dashboard: test-setup ## Time the fleet page with 10,000 hosts
	$(BROWSER_TOOL) fleet-bench
