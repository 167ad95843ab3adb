"""A fleet of simulated agents against the real server: `python -m lab.bench.scale`."""
