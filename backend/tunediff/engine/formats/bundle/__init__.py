"""Reads the agent's bundles, as docs/bundle-format.md describes them."""
