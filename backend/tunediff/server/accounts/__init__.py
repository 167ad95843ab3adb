"""Organisations, users, roles and every kind of token."""
