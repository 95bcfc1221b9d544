"""Reads columns of cells as text, numbers and times."""
