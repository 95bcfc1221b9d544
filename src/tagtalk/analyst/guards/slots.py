"""Every part of the question is used or openly set aside, though a model did the planning."""

import re
from collections.abc import Iterator

from tagtalk.agent import Context, FalseReport
from tagtalk.analysis import phrases
from tagtalk.analyst.fixers.time_range import periods_asked_for
from tagtalk.analyst.guards.asserting import says
from tagtalk.analyst.modes import mode_of
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.request import Condition, Period, Request
from tagtalk.domain.result import Message, Result, Value
from tagtalk.domain.times import DAY, to_instant


def unknown_name(ctx: Context[Turn], text: str) -> str | None:
    """A name that matches nothing is asked about, and never answered for with a neighbour."""
    turn = ctx.state
    reply = name_to_ask_about(turn)
    return turn.voice.answer(reply) if reply and any(map(_gives_figures, turn.answered)) else None


def missing_name(turn: Turn) -> str | None:
    reply = turn.question.plan.reply
    is_unknown = reply and reply.lines and reply.lines[0].key.startswith("clarify.unknown_")
    return str(reply.lines[0].values.get("name", "")) if reply and is_unknown else None


def name_to_ask_about(turn: Turn) -> Result | None:
    """A word that the rules merely do not know may be one that the model does."""
    plan, name = turn.question.plan, missing_name(turn)
    if not name:
        return None
    is_a_quantity = any(t.has("quantity") and t.text in name for t in plan.slots.tokens)
    is_measured = bool(plan.slots.intent.stats) and not plan.is_abstention
    is_sure = is_a_quantity or is_measured or re.search(r"[\d_]|[A-Z]{2}", name)
    return plan.reply if is_sure else None


def _gives_figures(finding: Finding) -> bool:
    return finding.job.request.op != "describe" or bool(finding.artifacts)


def unused_slots(ctx: Context[Turn], text: str) -> None:
    """The model is told once. What it leaves unused after that is named under its answer."""
    turn, plan = ctx.state, ctx.state.question.plan
    if not turn.findings:
        is_owed = plan.request and (plan.request.op != "describe" or mode_of(plan.slots) != "basic")
        is_tried = any(step.status in ("refused", "failed") for step in ctx.record.steps)
        if is_owed and not ("?" in text or (is_tried and says(text, "refusal"))):
            raise FalseReport("The question asks about the data. Call analyse, then answer.")
        return
    was_told = any(fired.guard == "unused_slots" for fired in ctx.record.guards)
    if plan.request and not was_told and (unused := set_aside(turn)):
        raise FalseReport(
            f"No call has used this part of the question: {turn.voice.plain(unused)}. "
            "Call analyse with it."
        )


def set_aside(turn: Turn) -> list[Value]:
    """What the question names, and no request that was carried out does."""
    plan = turn.question.plan
    is_an_errand = plan.call or any(finding.errand for finding in turn.findings)
    if not turn.answered or plan.slots.intent.op == "describe" or is_an_errand:
        return []
    return [*_names(turn), *_scope(turn), *_work(turn)]


def _names(turn: Turn) -> Iterator[Value]:
    subject = turn.question.plan.slots.subject
    requests = [finding.job.request for finding in turn.findings]
    used = {t.name for f in turn.findings for tags in f.job.tags.values() for t in tags}
    used |= {condition.tag or "" for request in requests for condition in _conditions(request)}
    if not subject.is_implied and (tags := [tag for tag in subject.tags if tag not in used]):
        yield phrases.some(tags)
    tables = {table.name for finding in turn.findings for table in finding.job.tags}
    yield from (table for table in subject.tables if table not in tables)
    is_grouped = any("label" in f.job.request.by or _groups(f) for f in turn.findings)
    filtered = {v for request in requests for wanted in request.labels for v in wanted.values}
    for values in () if is_grouped else subject.labels.values():
        yield from (value for value in values if value not in filtered)
    for column, values in subject.excluded.items():
        if not any(wanted.column == column for request in requests for wanted in request.labels):
            yield Message("scope.without", values=values)


def _groups(finding: Finding) -> bool:
    return finding.sql is not None and "group by" in finding.sql.query.lower()


def _scope(turn: Turn) -> Iterator[Value]:
    for period in periods_asked_for(turn.question):
        if not any(_covers(finding, period) for finding in turn.findings):
            yield Message("verbatim", text=phrases.period(period, turn.zone))
    used = {c.value for f in turn.findings for c in _conditions(f.job.request)}
    used |= {line for finding in turn.findings for line in finding.job.request.limit_lines}
    queries = " ".join(finding.sql.query for finding in turn.findings if finding.sql)
    for condition in turn.question.plan.slots.conditions:
        is_in_sql = re.search(rf"(?<![\d.]){re.escape(f'{condition.value:.15g}')}(?!\d)", queries)
        if condition.value not in used and not is_in_sql and not _is_settled(turn, condition):
            yield phrases.condition(condition, turn.question.plan.slots.subject.tags[:1])


def _is_settled(turn: Turn, condition: Condition) -> bool:
    """Whether a tag ever passed a limit also follows from its extremes."""
    extremes = any({"min", "max"} & set(f.job.request.stats) for f in turn.findings)
    cues = turn.question.plan.slots.intent.cues
    return "yesno" in cues and (extremes or "tests_the_statistic" in cues) and not condition.unit


def _conditions(request: Request) -> Iterator[Condition]:
    yield from filter(
        None, (*request.conditions, request.having, *(p.when for p in request.periods))
    )


def _covers(finding: Finding, wanted: Period) -> bool:
    """With the same period, or with a wider one that is broken down by time."""
    request, zone = finding.job.request, finding.job.zone
    is_split = bool(request.every or set(request.by) - {"tag", "label"}) or _groups(finding)
    is_split |= request.op == "anomaly"
    filters = ("weekdays", "months", "clock_from", "clock_to")
    for given in finding.job.periods:
        gaps = [
            sign * (to_instant(ours, zone) - to_instant(theirs, zone)) if ours and theirs
            else 0 if ours == theirs else -DAY * 2 if ours else DAY * 2
            for ours, theirs, sign in ((given.start, wanted.start, -1), (given.end, wanted.end, 1))
        ]  # fmt: skip
        slack = DAY if finding.sql else 0  # SQL may include its last day, or not
        has_dates = all(gap >= -slack if is_split else abs(gap) <= slack for gap in gaps)
        has_filters = all(getattr(wanted, f) in (getattr(given, f), None, ()) for f in filters)
        if (has_dates or not (wanted.start or wanted.end)) and (
            has_filters or is_split or finding.sql
        ):
            return True
    return False


def _work(turn: Turn) -> Iterator[Value]:
    """The statistic that was named, and in the advanced mode, the analysis."""
    plan = turn.question.plan
    wanted, requests = plan.request, [finding.job.request for finding in turn.findings]
    if not wanted or any(token.has("cause") for token in plan.slots.tokens):
        return
    if mode_of(plan.slots) == "advanced" and wanted.op != "stat":
        operations = {request.op for request in requests}
        if wanted.op not in operations and "vibration" not in operations:
            yield Message(f"provider.operation.{wanted.op}")
    if any(finding.sql for finding in turn.findings) or wanted.op != "stat":
        return
    made: set[str | None] = {
        name for request in requests for name in (*request.stats, request.across)
    }
    made |= {fact.statistic for finding in turn.findings for fact in finding.result.facts}
    made |= {"pct"} if any(request.percentiles for request in requests) else set()
    made |= {"min", "max"} if any(request.top or request.bottom for request in requests) else set()
    made |= {"sum"} if made & {"integral", "increase"} else set()
    named = set(plan.slots.intent.stats) | {plan.slots.intent.direction}
    for name in wanted.stats:
        if name in named - made - {"raw", "count", "share"}:
            yield phrases.statistic(f"p{wanted.percentiles[0]:g}" if name == "pct" else name)
    if wanted.unit and not any(request.unit for request in requests):
        stated = {fact.unit for finding in turn.findings for fact in finding.result.facts}
        yield from {wanted.unit} - stated
