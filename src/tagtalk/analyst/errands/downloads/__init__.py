"""Requests for an answer as a file, or by mail."""

from tagtalk.analyst.errands.downloads import planning
from tagtalk.analyst.errands.errand import Errand

ERRAND = Errand(plan=planning.plan)
