"""Publishing a chart, a dashboard or a report to Machbase Neo, once the user has agreed."""

from tagtalk.analyst.errands.errand import Errand
from tagtalk.analyst.errands.publishing import planning
from tagtalk.analyst.errands.publishing.tool import publish, publish_now, publish_these
from tagtalk.analyst.errands.tql.placing import servers

ERRAND = Errand(
    plan=planning.plan,
    tools=(publish,),
    private_tools=(publish_these, publish_now),
    is_offered=lambda desk: bool(servers(desk)),
)
