"""Making and changing dashboards from the chat."""

from tagtalk.analyst.errands.dashboards.planning import plan
from tagtalk.analyst.errands.dashboards.tool import dashboard, delete_dashboard
from tagtalk.analyst.errands.errand import Errand

ERRAND = Errand(plan, tools=(dashboard,), private_tools=(delete_dashboard,))
