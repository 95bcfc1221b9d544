"""The `publish` tool, which only asks, and the private one that writes once the user has agreed."""

from dataclasses import replace
from typing import Any, Literal

from tagtalk.agent import Context, Output, tool
from tagtalk.analyst.tools import LONGEST_ANALYSIS_SECONDS
from tagtalk.analyst.turn import Turn
from tagtalk.domain.request import Request

_KINDS = ("chart", "dashboard", "report")


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def publish(
    ctx: Context[Turn], what: Literal["chart", "dashboard", "report"] | None = None
) -> Output:
    """Offer to publish the last one to Machbase Neo."""
    from tagtalk.analyst.errands.publishing import sending

    memory = ctx.state.memory
    last = memory.notes.get(sending.NAME) if memory.subject == sending.NAME else memory.subject
    return sending.offered(ctx, publish_now, what or (str(last) if last in _KINDS else "chart"))


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def publish_these(
    ctx: Context[Turn], request: dict[str, Any] | None = None, dashboard: str = ""
) -> Output:
    """Offer to publish the chart or the dashboard that the question names."""
    from tagtalk.analyst.errands.publishing import sending

    if dashboard:
        return sending.offered(ctx, publish_now, "dashboard", dashboard=dashboard)
    return sending.offered(ctx, publish_now, "chart", Request.model_validate(request))


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def publish_now(ctx: Context[Turn], parcel: dict[str, Any]) -> Output:
    """Write what the user has agreed to."""
    from tagtalk.analyst.errands.publishing import sending
    from tagtalk.analyst.errands.publishing.parcel import Parcel

    return sending.sent(ctx, Parcel.model_validate(parcel))


publish.spec = replace(
    publish.spec, parameters={"type": "object", "properties": {"what": {"enum": list(_KINDS)}}}
)
