"""Phrases for the parts of a request: what was looked at, and when."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from tagtalk.domain.request import Condition, LabelFilter, Period
from tagtalk.domain.result import Fact, Message, Moment, Value
from tagtalk.domain.times import Span, to_instant

MOST_NAMED = 6
_SIGNS = {">=": "≥", "<=": "≤", "!=": "≠"}


def some(names: Sequence[Value], most: int = MOST_NAMED) -> Value:
    """The first few, and how many more there are."""
    if len(names) <= most:
        return list(names)
    return Message("scope.some", names=list(names[:most]), count=len(names) - most)


def period(wanted: Period, zone: ZoneInfo) -> list[Value]:
    """Empty for a period that limits nothing."""
    parts: list[Value] = []
    if wanted.start and wanted.end:
        parts.append(Span(to_instant(wanted.start, zone), to_instant(wanted.end, zone)))
    elif bound := wanted.start or wanted.end:
        time = Moment(to_instant(bound, zone), "minute" if bound.hour or bound.minute else "day")
        parts.append(Message("scope.since" if wanted.start else "scope.before", time=time))
    parts += [Message(f"month.{month}") for month in wanted.months]
    named = {(0, 1, 2, 3, 4): "scope.weekdays", (5, 6): "scope.weekends"}
    if key := named.get(tuple(sorted(wanted.weekdays))):
        parts.append(Message(key))
    else:
        parts += [Message(f"weekday.{day}") for day in wanted.weekdays]
    if wanted.clock_from or wanted.clock_to:
        start = f"{wanted.clock_from:%H:%M}" if wanted.clock_from else "00:00"
        end = f"{wanted.clock_to:%H:%M}" if wanted.clock_to else "24:00"
        parts.append(Message("scope.clock", start=start, end=end))
    return parts + ([condition(wanted.when, None)] if wanted.when else [])


def condition(wanted: Condition, subject: Value, states: Sequence[str] = ()) -> Message:
    def limit(value: float | None) -> Value:
        if value is not None and value in range(len(states)):
            return states[int(value)]
        return None if value is None else Fact(value, "threshold", wanted.unit, wanted.tag)

    return Message(
        f"scope.{wanted.op if wanted.op in ('between', 'outside') else 'test'}",
        tag=wanted.tag or subject,
        op=_SIGNS.get(wanted.op, wanted.op),
        value=limit(wanted.value),
        upper=limit(wanted.upper),
    )


def label(wanted: LabelFilter) -> Message:
    key = "scope.without" if wanted.exclude else "scope.label"
    return Message(key, column=wanted.column, values=some(wanted.values))


def statistic(name: str) -> Message:
    if name[0] == "p" and name[1].isdigit():
        return Message("statistic.pct", percent=name[1:])
    return Message(f"statistic.{name}")
