"""Guards on TQL: a script in an answer is one that the checker passed, or a manual's own."""

import re

from tagtalk.agent import Context, FalseReport
from tagtalk.analyst.guards import backed
from tagtalk.analyst.guards.asserting import Claim, rest_of, says, sentences_with, without
from tagtalk.analyst.turn import Turn
from tagtalk.domain.result import Code
from tagtalk.render import tql


def tql_inject(ctx: Context[Turn], text: str) -> str | None:
    """The checked script is shown whole, in the place of any retyping of it."""
    turn = ctx.state
    shown = [found[2].strip() for found in backed.CODE_BLOCK.finditer(text)]
    scripts = [finding.script for finding in turn.findings if finding.script]
    if not scripts or scripts[-1].strip() in shown:
        return None
    block = turn.voice.markdown(Code(scripts[-1], "tql"))
    if retyped := _unchecked(text, turn):
        return f"{text[: retyped[0].start]}\n\n{block}\n\n{text[retyped[0].end :]}".strip()
    return f"{text}\n\n{block}"


def fake_tql_answer(ctx: Context[Turn], text: str) -> str | None:
    """What only looks like TQL is taken out."""
    turn = ctx.state
    scripts = _unchecked(text, turn)
    fakes = [script for script in scripts if not tql.check(script.text).is_valid]
    if fakes := fakes if scripts else sentences_with(text, "tql", turn):
        return _taken_out(turn, text, fakes, "That is not TQL. Call tql, which writes it.")
    return None


def raw_tql(ctx: Context[Turn], text: str) -> str | None:
    """A script may be good grammar and still read the wrong rows, so only the tool's is shown."""
    turn, reason = ctx.state, "Write no TQL yourself. Call tql, and code shows its script."
    is_tried = any(step.call.tool == "tql" for step in ctx.record.steps)
    is_owed = backed.wanted(turn) == "tql" and not backed.delivered(turn, "tql")
    if is_owed and not (is_tried and says(text, "refusal")):
        raise FalseReport(reason)
    scripts = _unchecked(text, turn)
    return _taken_out(turn, text, scripts, reason) if scripts else None


def _taken_out(turn: Turn, text: str, scripts: list[Claim], reason: str) -> str:
    rest = without(text, scripts)
    if not (backed.delivered(turn, "tql") or _unchecked(rest, turn)):  # and what led into it
        rest = re.sub(r"(?im)(?:^|(?<=[.!?] ))[^.\n]*(?:TQL[^\n]*|:$)", "", rest).strip()
    return rest_of(turn, rest, reason)


def _unchecked(text: str, turn: Turn) -> list[Claim]:
    found = tql.scripts_in(backed.blanked(text, turn))
    return [Claim(one.start, one.end, one.text) for one in found]
