"""A small fleet that was recorded in the lab."""
