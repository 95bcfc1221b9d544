"""Guards on what an answer says it has made. Where a sentence can simply go, it goes."""

import re

from tagtalk.agent import Context, FalseReport
from tagtalk.analyst.guards.asserting import Claim, asserted, says, sentences_with, without
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.result import Message

_CODE_BLOCK = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1[^\n]*|\Z)")


def dashboard_omission(ctx: Context[Turn], text: str) -> str | None:
    return _cannot_be_made(ctx.state, text, "dashboard")


def report_omission(ctx: Context[Turn], text: str) -> str | None:
    return _cannot_be_made(ctx.state, text, "report")


def _cannot_be_made(turn: Turn, text: str, kind: str) -> str | None:
    """No tool makes one. So an answer may not speak of one, and says so if one was asked for."""
    refusal, reply = Message(f"declined.{kind}"), turn.question.plan.reply
    is_wanted = reply is not None and refusal in reply.lines
    rest = without(text, claims) if (claims := asserted(text, kind, turn)) else text
    is_admitted = says(rest, kind) and says(rest, "refusal")
    if is_wanted and not is_admitted:
        return "\n\n".join([turn.voice.markdown(refusal), *[rest] * bool(turn.answered)]).strip()
    return _rest(turn, rest, f"No {kind} exists, and you cannot make one.") if claims else None


def _rest(turn: Turn, rest: str, reason: str) -> str:
    """What is left stands alone only if it gives figures. Else it was about the false claim."""
    if not (turn.findings and re.search(r"\d", rest)):
        raise FalseReport(reason)
    return rest


def chart_omission(ctx: Context[Turn], text: str) -> str | None:
    turn, wanted = ctx.state, ctx.state.question.plan.request
    if any(finding.result.charts for finding in turn.findings):
        return None
    reason = "No chart has been drawn. To draw one, call analyse with a view."
    if wanted and wanted.view and turn.answered:
        raise FalseReport(reason)
    claims = _unless_earlier(turn, asserted(text, "chart", turn, may_offer=True), "chart")
    return _rest(turn, without(text, claims), reason) if claims else None


def forecast_label(ctx: Context[Turn], text: str) -> None:
    """Figures of the past are not passed off as a forecast."""
    turn = ctx.state
    if any(finding.job.request.op == "forecast" for finding in turn.findings):
        return
    if _unless_earlier(turn, asserted(text, "forecast", turn, may_offer=True), "forecast"):
        raise FalseReport('Nothing has been forecast. Call analyse with the op "forecast".')


def _unless_earlier(turn: Turn, claims: list[Claim], kind: str) -> list[Claim]:
    """One from an earlier answer may be spoken of, but not as new."""

    def has_one(finding: Finding) -> bool:
        return any(kind in (chart.kind, "chart") for chart in finding.result.charts)

    wanted = turn.question.plan.request
    is_wanted = wanted and (wanted.view if kind == "chart" else wanted.op == kind)
    if is_wanted or not any(map(has_one, turn.earlier)):
        return claims
    return [claim for claim in claims if says(claim.text.replace("above", ""), "done")]


def made_up_link(ctx: Context[Turn], text: str) -> str | None:
    """Code writes every link and path, so a model's own is made up, or could carry data away."""
    claims = sentences_with(text, "link", ctx.state)
    reason = "Write no links or file names. The user is given every chart."
    return _rest(ctx.state, without(text, claims), reason) if claims else None


def fake_tql_answer(ctx: Context[Turn], text: str) -> str | None:
    """No tool writes or runs TQL, so any that a model shows has never been tried."""
    blocks = [
        Claim(*found.span(), "") for found in _CODE_BLOCK.finditer(text) if says(found[0], "tql")
    ]
    rest = without(text, blocks) if blocks else text
    if not (blocks or sentences_with(rest, "tql", ctx.state)):
        return None
    rest = without(rest, sentences_with(rest, "tql", ctx.state))
    rest = re.sub(r"(?im)(?:^|(?<=[.!?] ))[^.\n]*(?:TQL[^\n]*|:$)", "", rest).strip()
    return _rest(ctx.state, rest, "Write no TQL, since none can be checked. Say so.")
