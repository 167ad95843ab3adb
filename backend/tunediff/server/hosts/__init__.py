"""Enrolled hosts."""
