"""Mend a call before it is checked. Each change goes to the record, the model and the user."""

from tagtalk.analyst.fixers.arguments import argument_names, chart_asked_for
from tagtalk.analyst.fixers.tags import tag_names
from tagtalk.analyst.fixers.time_range import time_range

__all__ = ["argument_names", "chart_asked_for", "tag_names", "time_range"]
