"""Guards on dashboards and reports: they exist if they are spoken of, and are what is said."""

import re

from tagtalk.agent import Call, Context, FalseReport, Fix, InvalidOutput
from tagtalk.analyst.fixers.noting import noted
from tagtalk.analyst.guards import backed
from tagtalk.analyst.guards.asserting import Claim, asserted, rest_of, says, without
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.result import Message

MOST_TAGS_ASKED_FOR = 12  # of the model. Any more, and code adds them
_FORECAST_REPORT = re.compile(
    r"(?i)\b(?:forecast(?:ing)?|predict(?:ion|ive)|projection) (?=report\b)"
    r"|(?:예측|전망) ?(?=리포트|레포트|보고서)"
)


def dashboard_early(ctx: Context[Turn], call: Call) -> Fix | None:
    """A dashboard is not made before it holds what the question asks for."""
    turn, asked = ctx.state, ctx.state.planned_call
    if not (asked and _creates(call, "dashboard") and _creates(asked, "dashboard")):
        return None
    given, named = _tags_in(call), _tags_in(asked)
    missing = sorted(named - given) if given or call.arguments.get("panels") else []
    if 0 < len(missing) <= MOST_TAGS_ASKED_FOR:
        raise InvalidOutput(f"Nothing was saved. The dashboard also needs a panel for {missing}.")
    settled = ["period", "advanced", "refresh", *["about", "per"] * bool(missing or not given)]
    changes = {
        name: asked.arguments[name]
        for name in settled
        if asked.arguments.get(name) and asked.arguments[name] != call.arguments.get(name)
    }
    notes = [Message("fixed.dashboard", parts=list(changes))] if changes else []
    return noted(turn, call.arguments | changes, notes)


def redundant_finalize(ctx: Context[Turn], call: Call) -> None:
    """Once it exists and has its address, a second one would only be left behind."""
    if not (_creates(call, "dashboard") or _creates(call, "report")):
        return
    done = [s for s in ctx.record.steps if s.status == "ok" and _creates(s.call, call.tool)]
    if done and not says(ctx.state.question.plan.slots.text, "several"):
        raise InvalidOutput(f"The {call.tool} is finished, so this was skipped. Answer now.")


def dashboard_omission(ctx: Context[Turn], text: str) -> str | None:
    return _omission(ctx, text, "dashboard")


def report_omission(ctx: Context[Turn], text: str) -> str | None:
    return _omission(ctx, text, "report")


def dashboard_answer(ctx: Context[Turn], text: str) -> str | None:
    """An answer leads to the dashboard or report that was made. Code writes the link."""
    lines = [
        finding.voice.markdown(line)
        for finding in ctx.state.answered
        if finding.artifacts
        for line in finding.result.lines
        if any(link.url not in text for link in backed.links_in(line))
    ]
    return "\n\n".join([text, *lines[:1]]) if lines else None


def forecast_label(ctx: Context[Turn], text: str) -> str | None:
    """Figures of the past are not passed off as a forecast."""
    turn = ctx.state
    if any(map(has_a_forecast, turn.findings)):
        return None
    claims = asserted(text, "forecast", turn, may_offer=True)
    asked = turn.question.plan.request
    if any(map(has_a_forecast, turn.earlier)) and not (asked and asked.op == "forecast"):
        claims = spoken_of_as_new(claims)
    if claims and backed.delivered(turn, "report") and _FORECAST_REPORT.search(text):
        return _FORECAST_REPORT.sub("", text)
    if claims:
        raise FalseReport('Nothing has been forecast. Call analyse with the op "forecast".')
    return None


def has_a_forecast(finding: Finding) -> bool:
    told = (*finding.result.lines, *finding.result.assumptions)
    return any(line.key == "report.has_forecast" for line in told) or any(
        request.op == "forecast" for request in (finding.job.request, *finding.requests)
    )


def spoken_of_as_new(claims: list[Claim]) -> list[Claim]:
    """What an earlier answer made may be spoken of, but not as just done."""
    return [claim for claim in claims if says(claim.text.replace("above", ""), "done")]


def _omission(ctx: Context[Turn], text: str, kind: str) -> str | None:
    turn = ctx.state
    found = backed.delivered(turn, kind)
    if any(finding.artifacts for finding in found):
        return None
    claims = asserted(text, kind, turn, may_offer=True)
    is_wanted = backed.wanted(turn) == kind and not (found and _only_lists(turn))
    if found or (getattr(turn.memory, kind) and not is_wanted):
        claims = [claim for claim in claims if says(claim.text, "did")]
    reason = f"No {kind} was made or changed. To do that, call {kind}."
    is_tried = any(step.call.tool == kind and step.failure for step in ctx.record.steps)
    plan = turn.question.plan
    is_unclear = plan.slots.intent.op == kind and plan.reply and plan.reply.outcome == "clarify"
    is_excused = (is_tried or is_unclear) and ("?" in text or says(text, "refusal"))
    if (is_wanted or (is_unclear and not turn.answered)) and not is_excused:
        raise FalseReport(reason)
    return rest_of(turn, without(text, claims), reason) if claims else None


def _only_lists(turn: Turn) -> bool:
    asked = turn.planned_call
    return asked is not None and asked.arguments.get("action") == "list"


def _creates(call: Call, tool: str) -> bool:
    return call.tool == tool and call.arguments.get("action", "create") == "create"


def _tags_in(call: Call) -> set[str]:
    panels = call.arguments.get("panels")
    parts = [call.arguments.get("about"), *(panels if isinstance(panels, list) else ())]
    lists = [part.get("tags") for part in parts if isinstance(part, dict)]
    return {str(tag) for tags in lists if isinstance(tags, list) for tag in tags}
