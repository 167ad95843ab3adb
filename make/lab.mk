.PHONY: lab-setup lab-score lab-record

SHOP_JAR := lab/shop/target/shop.jar

lab-setup: test-setup $(SHOP_JAR)

$(SHOP_JAR): lab/shop/pom.xml $(shell find lab/shop/src) | test-setup
	cd lab/shop && mvn --quiet --batch-mode package
	@touch $@

lab-score: lab-setup ## Diagnose and repair every lab fault, with two sets of numbers (root)
	$(VENV)/python -m lab score
	$(VENV)/python -m lab score --other

lab-record: lab-setup ## Record the bundles that the quick regression tests read (root)
	$(VENV)/python -m lab score --record lab/recorded
