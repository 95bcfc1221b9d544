"""Whatever is asked that is no plain analysis. Each errand has its own words and tools."""

from tagtalk.agent import Tool
from tagtalk.analyst.desk import Desk
from tagtalk.analyst.errands import (
    confirming,
    dashboards,
    downloads,
    manuals,
    publishing,
    reports,
    schedules,
    tql,
)
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.rules import Plan

# The first that reads a question has it: "publish this report" names a report, but makes none.
_ERRANDS = (
    publishing.ERRAND,
    tql.ERRAND,
    manuals.FIRST,
    *(one.ERRAND for one in (schedules, dashboards, reports, downloads, manuals)),
)
TOOLS = tuple(tool for errand in _ERRANDS for tool in (*errand.tools, *errand.private_tools))


def plan(asking: Asking) -> Plan:
    memory = asking.turn.memory
    proposal, memory.proposal = memory.proposal, None
    if proposal and (settled := confirming.plan(asking, proposal)):
        return settled
    return read(asking)


def read(asking: Asking) -> Plan:
    return next(filter(None, (errand.plan(asking) for errand in _ERRANDS)), asking.usual)


def offered(desk: Desk) -> tuple[Tool, ...]:
    """The tools that a provider's model is shown."""
    return tuple(tool for errand in _ERRANDS if errand.is_offered(desk) for tool in errand.tools)
