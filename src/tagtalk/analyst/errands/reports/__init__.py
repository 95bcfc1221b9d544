"""Reports: reading the request for one, and writing it."""

from tagtalk.analyst.errands.errand import Errand
from tagtalk.analyst.errands.reports.planning import plan
from tagtalk.analyst.errands.reports.tool import report

ERRAND = Errand(plan=plan, tools=(report,))
