"""Questions to start with, made from the user's own data."""

from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.catalog import Catalog, Table
from tagtalk.domain.result import Message, Moment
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
