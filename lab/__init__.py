"""Real faults on real services, in namespaces and scratch folders that the lab makes."""
