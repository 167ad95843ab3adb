"""Before-and-after statistics for load tests."""
