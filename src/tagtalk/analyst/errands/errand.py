"""The shape of an errand: something that is asked for and is no plain analysis."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from tagtalk.agent import Output, Tool
from tagtalk.analyst.desk import Desk
from tagtalk.analyst.rules import Plan
from tagtalk.analyst.tools import recorded
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.request import Request
from tagtalk.domain.result import Result
from tagtalk.reading.context import Context


@dataclass(frozen=True)
class Asking:
    """A question, before anything has been done about it."""

    question: str  # as it was typed
    usual: Plan  # the question read as an analysis. `usual.slots.text` has any reply put into it
    earlier: Plan | None  # the last analysis
    context: Context
    turn: Turn


@dataclass(frozen=True)
class Errand:
    """`plan` must be quick and change nothing: it sees every question, and may see one twice."""

    plan: Callable[[Asking], Plan | None]
    tools: tuple[Tool, ...] = ()  # for the rules, and for a provider's model
    private_tools: tuple[Tool, ...] = ()  # never shown to a model, such as those that need a yes
    is_offered: Callable[[Desk], bool] = lambda desk: True  # whether a model is shown `tools`


def done(turn: Turn, errand: str, result: Result, text: str | None = None, **rest: Any) -> Output:
    """Records what a tool did. `rest` are fields of its Finding; `text` replaces what a model sees.

    Work inside `tools.reading_data`, where a CannotAnswer becomes the refusal that the user hears.
    """
    known = {query for finding in turn.findings for query in finding.queries}
    queries = [query for query in dict.fromkeys(turn.reader.queries) if query not in known]
    finding = Finding(turn.job(Request(op="describe")), result, queries, turn.voice, errand=errand)
    output = recorded(turn, replace(finding, **rest))
    return output if text is None else replace(output, text=text)
