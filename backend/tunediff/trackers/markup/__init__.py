"""Renderers of a ticket. In each of them, text stays text."""
