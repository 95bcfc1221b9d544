"""TQL for an analysis, and TQL that a user has pasted."""

from tagtalk.analyst.errands.errand import Errand
from tagtalk.analyst.errands.tql import planning
from tagtalk.analyst.errands.tql.tool import tql, tql_for

ERRAND = Errand(plan=planning.plan, tools=(tql,), private_tools=(tql_for,))
