"""The question's period wins over a model's, and a period that a model chose stays on the data."""

from datetime import datetime

from pydantic import ValidationError

from tagtalk.agent import Call, Context, Fix
from tagtalk.analysis import phrases
from tagtalk.analysis.job import Job
from tagtalk.analyst.fixers.noting import noted
from tagtalk.analyst.turn import Asked, Turn
from tagtalk.domain.errors import TagtalkError
from tagtalk.domain.request import Period, Request
from tagtalk.domain.result import CannotAnswer, Message, Moment
from tagtalk.domain.times import DAY, SECOND, Span, to_datetime, to_instant


def time_range(ctx: Context[Turn], call: Call) -> Fix | None:
    turn = ctx.state
    try:
        job = turn.job(Request.model_validate(call.arguments))
        tables = [table for table in job.tags if table.first is not None]
    except (ValidationError, CannotAnswer, TagtalkError):
        return None  # the wall says what is wrong
    request, asked = job.request, turn.asked
    # A forecast's period may rightly lie past the data, and the rules have read their own.
    if not (asked and tables) or request.op == "forecast" or request == asked.plan.request:
        return None
    step = min(table.step or SECOND for table in tables)
    data = Span(min(t.first or 0 for t in tables), max(t.last or 0 for t in tables) + step)
    wanted, notes = periods_asked_for(asked), list[Message]()
    is_owed = bool(wanted) and _must_be_the_questions(turn, job, wanted)
    periods = list(request.periods)
    if is_owed and not periods:
        periods = wanted
        notes.append(Message("fixed.period_added", meant=[_said(job, one) for one in wanted]))
    for place, given in enumerate(request.periods):
        meant = next((one for one in wanted if is_same(job, given, one)), None)
        meant = meant or next((one for one in wanted if _is_a_slip(job, given, one, asked)), None)
        if not meant and is_owed and len(wanted) == len(periods):
            meant = wanted[place]
        if meant and not is_same(job, given, meant):
            periods[place] = _with_dates_of(given, meant)
            notes.append(_change("period", job, given, periods[place]))
        elif not meant and (moved := _on_the_data(job, given, data, asked)):
            periods[place] = moved[1]
            notes.append(_change(moved[0], job, given, moved[1], Moment(data.end - step)))
    spelt = [period.model_dump(mode="json", exclude_defaults=True) for period in periods]
    return noted(turn, call.arguments | {"periods": spelt}, notes)


def periods_asked_for(asked: Asked) -> list[Period]:
    plan = asked.plan
    if plan.request and plan.request.op != "forecast":
        return list(plan.request.periods)
    return [] if plan.slots.doubt or plan.slots.intent.op == "forecast" else plan.slots.periods


def is_same(job: Job, given: Period, wanted: Period) -> bool:
    return _ends(job, given) == _ends(job, wanted) and _with_dates_of(given, wanted) == (
        given.model_copy(update={"start": wanted.start, "end": wanted.end})
    )


def _ends(job: Job, period: Period) -> tuple[int | None, int | None]:
    start, end = (to_instant(t, job.zone) if t else None for t in (period.start, period.end))
    return start, end


def _with_dates_of(given: Period, wanted: Period) -> Period:
    """All that the question says of time, and whatever else the model added."""
    said = {name: value for name, value in wanted if value not in (None, ()) and name != "when"}
    if wanted.start or wanted.end:
        said |= {"start": wanted.start, "end": wanted.end}
    return given.model_copy(update=said)


def _must_be_the_questions(turn: Turn, job: Job, wanted: list[Period]) -> bool:
    """Until its period has been looked at. Then, or to find a cause, others may serve as well."""
    plan = turn.question.plan
    if not plan.request or any(token.has("cause") for token in plan.slots.tokens):
        return False
    if job.request.op == "describe" and plan.request.op != "describe":
        return False
    given = [*job.request.periods, *(p for f in turn.findings for p in f.job.request.periods)]
    return not any(is_same(job, one, other) for one in given for other in wanted)


def _is_a_slip(job: Job, given: Period, wanted: Period, asked: Asked) -> bool:
    """The question's own period with its last day left out, or in a year that has no data."""
    (start, end), (first, last) = _ends(job, given), _ends(job, wanted)
    if start is None or end is None or first is None or last is None:
        return False
    if start == first and last - end in (DAY, 60 * SECOND, SECOND):
        return end == start or last - first > DAY or last - end < DAY
    if any(start <= (t.last or 0) and (t.first or 0) < end for t in job.tags):
        return False
    a, b = to_datetime(start, job.zone), to_datetime(first, job.zone)
    is_as_long = abs((end - start) - (last - first)) <= DAY
    return is_as_long and ((a.month, a.day) == (b.month, b.day) or _is_recent(job, given, asked))


def _is_recent(job: Job, period: Period, asked: Asked) -> bool:
    """Whether it runs up to now, as "the last 24 hours" does."""
    start, end = _ends(job, period)
    now = to_instant(asked.context.now, job.zone)
    return start is not None and start < now and abs((end or now) - now) <= DAY


def _on_the_data(job: Job, given: Period, data: Span, asked: Asked) -> tuple[str, Period] | None:
    def between(start: int, end: int) -> Period:
        ends: list[datetime] = [to_datetime(time, job.zone) for time in (start, end)]
        return given.model_copy(update={"start": ends[0], "end": ends[1]})

    start, end = _ends(job, given)
    # Words that code could not read may name a date, and a named date never moves.
    slots = asked.plan.slots
    names_no_date = not (slots.periods or slots.doubt or slots.numbers)
    if start is not None and start >= data.end and names_no_date and _is_recent(job, given, asked):
        length = (end or to_instant(asked.context.now, job.zone)) - start
        return "slid", between(max(data.start, data.end - length), data.end)
    if start is None or end is None or not (start < data.end and data.start < end):
        return None
    if start < data.start - DAY or end > data.end + DAY:
        return "clamped", between(max(start, data.start), min(end, data.end))
    return None


def _said(job: Job, period: Period) -> Message:
    return Message("verbatim", text=phrases.period(period, job.zone) or Message("scope.all"))


def _change(
    key: str, job: Job, given: Period, meant: Period, last: Moment | None = None
) -> Message:
    return Message(f"fixed.{key}", said=_said(job, given), meant=_said(job, meant), last=last)
