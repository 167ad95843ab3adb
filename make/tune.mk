.PHONY: lab-tune

lab-tune: lab-setup ## Tune the lab's combined host with an experiment, and race the result (root)
	@scripts/system-packages.sh stack
	@$(VENV)/python -m lab.tune $(TUNE_FLAGS)
