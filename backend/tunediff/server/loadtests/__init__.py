"""Load-test results for a host, from before and after a change."""
