"""Planners, tools and guards: everything between a question and its results."""
