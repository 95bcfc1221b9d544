"""The manuals, for the page and the command line. The readers load on first use."""

from tagtalk.analyst.errands.manuals.quoting import shelf_of

__all__ = ["shelf_of"]
