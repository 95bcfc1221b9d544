"""Which tools each planner has."""

from tagtalk.agent import Tool
from tagtalk.analyst import errands
from tagtalk.analyst.desk import Desk
from tagtalk.analyst.sql_tool import sql
from tagtalk.analyst.tools import analyse, find_tags

READING_TOOLS = (analyse, find_tags, sql)  # they change nothing, so anyone's model may have them
ALL_TOOLS = (*READING_TOOLS, *errands.TOOLS)  # for plans that code has made


def for_a_provider(desk: Desk) -> tuple[Tool, ...]:
    return (*READING_TOOLS, *errands.offered(desk))
