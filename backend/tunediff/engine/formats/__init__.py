"""Readers of bundles, command output, config files and load-test results."""
