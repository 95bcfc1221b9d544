"""Requests to results. `operations.carry_out` is the way in."""
