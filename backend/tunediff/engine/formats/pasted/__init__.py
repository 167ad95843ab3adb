"""Reads what users already have: command output, logs and config files (docs/pasted-output.md)."""
