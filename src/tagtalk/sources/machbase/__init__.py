"""Machbase Neo, over its HTTP API."""
