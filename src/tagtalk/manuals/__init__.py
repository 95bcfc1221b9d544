"""Reads manuals into sections, and searches them with no model and no network."""
