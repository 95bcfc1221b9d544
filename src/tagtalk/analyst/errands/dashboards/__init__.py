"""Making and changing dashboards from the chat."""

from tagtalk.analyst.errands.dashboards import finding
from tagtalk.analyst.errands.dashboards.said import Said
from tagtalk.analyst.errands.dashboards.tool import dashboard, delete_dashboard
from tagtalk.analyst.errands.errand import Asking, Errand
from tagtalk.analyst.rules import Plan


def plan(asking: Asking) -> Plan | None:
    """Most questions are told apart here, and never wait for the rest to load."""
    said = Said(asking.usual.slots)
    is_likely = said.has("dashboard", "dashboards", "pin") or asking.turn.memory.dashboard
    if not (is_likely or (said.words and _may_have_a_title(asking))):
        return None
    from tagtalk.analyst.errands.dashboards import planning

    return planning.plan(asking)


def _may_have_a_title(asking: Asking) -> bool:
    text = asking.usual.slots.text.lower()
    return any(title.lower() in text for title in finding.store_of(asking.turn).titles().values())


ERRAND = Errand(plan, tools=(dashboard,), private_tools=(delete_dashboard,))
