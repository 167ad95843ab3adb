"""The real programs that a lab host runs, each with its config files."""
