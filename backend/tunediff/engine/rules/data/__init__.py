"""Rules about databases and Redis."""
