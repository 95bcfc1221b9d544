"""Questions to start with and to go on with, made from the user's own data."""

from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.catalog import Catalog, Table
from tagtalk.domain.request import Request
from tagtalk.domain.result import Message, Moment, Result
from tagtalk.domain.times import DAY, to_datetime, to_instant


def starters(catalog: Catalog, table: Table, zone: ZoneInfo) -> list[Message]:
    measured = [tag for tag in table.tags if not tag.is_state and tag.count] or list(table.tags)
    questions = [Message("starter.describe")]
    if not measured or table.first is None or table.last is None:
        return questions

    def name(place: int) -> str:
        tag = measured[place % len(measured)]
        is_shared = sum(tag.name in other.tags_by_name for other in catalog.tables) > 1
        return (
            table.name
            if table.has_unnamed_tag
            else f"{table.name} {tag.name}"
            if is_shared
            else tag.name
        )

    length, step = table.last - table.first, table.step or 0
    questions += [Message("starter.chart", tag=name(0)), Message("starter.highest", tag=name(1))]
    if length > 3 * DAY and step < DAY / 2:
        day = calendar.shift(calendar.floor(to_datetime(table.last, zone), "day"), -1, "day")
        when = Moment(to_instant(day, zone), "day")
        questions.append(Message("starter.average", tag=name(2), day=when))
    if length > 3 * DAY:
        questions.append(
            Message("starter.monthly" if length > 120 * DAY else "starter.daily", tag=name(3))
        )
    questions.append(
        Message("starter.anomalies" if length > 60e9 else "starter.spectrum", tag=name(0))
    )
    return questions


def suggestions(request: Request, result: Result, catalog: Catalog) -> list[Message]:
    """Follow-ups that amend this request."""
    if result.outcome != "answered" or request.op not in ("stat", "runs") or not catalog.tables:
        return []
    is_plain = request.op == "stat" and not (request.by or request.every or request.view)
    periods = [p.end - p.start for p in request.periods if p.start and p.end]
    is_long = not periods or periods[0].days > 2
    fitting = {
        "highest": is_plain and "max" not in request.stats,
        "daily": is_plain and is_long and set(request.stats) <= {"mean", "sum", "min", "max"},
        "day_before": len(periods) == 1 and round(periods[0].total_seconds() / 86400) == 1,
        "month_before": len(periods) == 1 and 28 <= round(periods[0].total_seconds() / 86400) <= 31,
        "that_day": result.focus is not None and is_long,
    }
    return [Message(f"suggestion.{name}") for name, fits in fitting.items() if fits][:3]
