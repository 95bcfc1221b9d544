"""The plain types that every other part speaks in."""
