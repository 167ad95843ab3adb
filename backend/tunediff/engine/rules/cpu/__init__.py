"""Rules about processor time."""
