.PHONY: rules-doc
rules-doc: $(PYTHON_DEPS) ## Regenerate docs/rules.md from the rule files
	$(VENV)/python -m tunediff.engine.rules.reference > docs/rules.md.new
	mv docs/rules.md.new docs/rules.md
