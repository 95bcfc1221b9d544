"""Mends the spelling of a model's call, with the fixers that `analyse` has."""

from typing import Any

from tagtalk.agent import Call, Context, Fix
from tagtalk.analyst import fixers
from tagtalk.analyst.fixers.noting import noted
from tagtalk.analyst.turn import Turn
from tagtalk.domain.result import Message

_ALIASES = {"charts": "panels", "number": "numbers", "panel": "numbers", "time_range": "period"}
_OF_ABOUT = ("tags", "tag", "tables", "table", "labels")


def spelling(ctx: Context[Turn], call: Call) -> Fix | None:
    arguments, changes = dict(call.arguments), []
    for alias, name in _ALIASES.items():
        if alias in arguments and name not in arguments:
            arguments[name] = arguments.pop(alias)
            changes.append(f"{alias} → {name}")
    if (flat := [name for name in _OF_ABOUT if name in arguments]) and "about" not in arguments:
        arguments["about"] = {name: arguments.pop(name) for name in flat}
        changes.append(f"{', '.join(flat)} → about")
    for name in ("panels", "numbers"):
        if isinstance(arguments.get(name), dict | int):
            arguments[name] = [arguments[name]]
            changes.append(f"{name} → [{name}]")
    notes = [Message("fixed.arguments", changes=changes)] if changes else []

    def mended(request: Any) -> Any:
        if not isinstance(request, dict):
            return request
        ctx.state.adjustments.clear()
        for fixer in (fixers.argument_names, fixers.tag_names):
            fix = fixer(ctx, Call("analyse", request))
            request = fix.arguments if fix and fix.arguments is not None else request
        notes.extend(note for note in ctx.state.adjustments if note not in notes)
        return request

    if "about" in arguments:
        arguments["about"] = mended(arguments["about"])
    if isinstance(arguments.get("panels"), list):
        arguments["panels"] = list(map(mended, arguments["panels"]))
    ctx.state.adjustments.clear()
    return noted(ctx.state, arguments, notes)
