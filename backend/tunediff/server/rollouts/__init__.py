"""Applying approved changes through agents: a canary, then batches."""
