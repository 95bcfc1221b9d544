"""Corrupts honest answers, and counts what the guards stop: `python -m benchmarks.guards`."""
