"""Editors of nginx configuration."""
