"""The `tql` tool, and the fixer of slips in TQL."""

from dataclasses import replace
from typing import Any

from tagtalk.agent import Call, Context, Fix, Output, tool
from tagtalk.analyst.fixers.noting import noted
from tagtalk.analyst.tools import LONGEST_ANALYSIS_SECONDS, NeedsTheUser
from tagtalk.analyst.turn import Turn
from tagtalk.domain.request import Request
from tagtalk.domain.result import Message, Result


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def tql(ctx: Context[Turn], script: str = "") -> Output:
    """Give Machbase TQL for the last analyse call, or check a user's script. Never write TQL."""
    from tagtalk.analyst.errands.tql import answering

    turn = ctx.state
    if script.strip():
        return answering.given(turn, script, ctx.cancelled)
    read = turn.planned_call
    if read and read.tool == tql_for.name and not any(f.is_analysis for f in turn.answered):
        return answering.written(
            turn, Request.model_validate(read.arguments["request"]), ctx.cancelled
        )
    if turn.memory.request is None:
        asking = Result([Message("tql.of_what")], outcome="clarify")
        raise NeedsTheUser(asking, turn.voice, "Call analyse first.")
    return answering.written(turn, turn.memory.request, ctx.cancelled)


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def tql_for(ctx: Context[Turn], request: dict[str, Any]) -> Output:
    """Give TQL for a request that the rules have read. A schema for it would slow each start."""
    from tagtalk.analyst.errands.tql import answering

    return answering.written(ctx.state, Request.model_validate(request), ctx.cancelled)


def tql_slips(ctx: Context[Turn], call: Call) -> Fix | None:
    from tagtalk.render.tql import mend, scripts_in

    ctx.state.adjustments.clear()  # every call meets this fixer first
    given = list(call.arguments.values())
    if len(given) != 1 or not isinstance(given[0], str) or not given[0].strip():
        return None
    is_fenced = given[0].lstrip().startswith(("```", "~~~")) and scripts_in(given[0])
    mended = mend(scripts_in(given[0])[0].text if is_fenced else given[0])
    notes = list(mended.changes)
    if "script" not in call.arguments:
        notes.append(Message("fixed.arguments", changes=[f"{next(iter(call.arguments))} → script"]))
    if is_fenced and not notes:
        return Fix("The script was taken out of its fence.", {"script": mended.text})
    return noted(ctx.state, {"script": mended.text}, notes)


tql.spec = replace(
    tql.spec, parameters={"type": "object", "properties": {"script": {"type": "string"}}}
)
tql.fixer(tql_slips)
