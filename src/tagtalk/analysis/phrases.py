"""Phrases for the parts of a request: what was looked at, and when."""

from collections.abc import Sequence
from datetime import time
from zoneinfo import ZoneInfo

from tagtalk.domain.calendar import day_of
from tagtalk.domain.request import Condition, LabelFilter, Period
from tagtalk.domain.result import Fact, Message, Moment, Value
from tagtalk.domain.times import Span, to_instant

MOST_NAMED = 6
_NAMED_DAYS = {frozenset(range(5)): "scope.weekdays", frozenset((5, 6)): "scope.weekends"}
_SIGNS = {">=": "≥", "<=": "≤", "!=": "≠"}


def some(names: Sequence[Value], most: int = MOST_NAMED) -> Value:
    """The first few, and how many more there are."""
    if len(names) <= most:
        return list(names)
    return Message("scope.some", names=list(names[:most]), count=len(names) - most)


def period(wanted: Period, zone: ZoneInfo, when: Value = None) -> list[Value]:
    """Empty for a period that limits nothing. `when` words its condition, if the tag is known."""
    parts: list[Value] = []
    if wanted.start and wanted.end:
        parts.append(Span(to_instant(wanted.start, zone), to_instant(wanted.end, zone)))
    elif bound := wanted.start or wanted.end:
        instant = to_instant(bound, zone)
        moment = Moment(instant, "day" if day_of(instant, zone).start == instant else "minute")
        parts.append(Message("scope.since" if wanted.start else "scope.before", time=moment))
    if other_months := _few_others(wanted.months, range(1, 13)):
        parts.append(Message("scope.except", names=[Message(f"month.{m}") for m in other_months]))
    elif wanted.months:
        parts.append(Message("scope.months", names=[Message(f"month.{m}") for m in wanted.months]))
    if key := _NAMED_DAYS.get(frozenset(wanted.weekdays)):
        parts.append(Message(key))
    elif other_days := _few_others(wanted.weekdays, range(7)):
        parts.append(Message("scope.except", names=[Message(f"weekday.{d}") for d in other_days]))
    elif wanted.weekdays:
        parts.append(
            Message("scope.days", names=[Message(f"weekday.{d}") for d in wanted.weekdays])
        )
    if wanted.clock_from or wanted.clock_to:
        start, end = _clock(wanted.clock_from, "00:00"), _clock(wanted.clock_to, "24:00")
        parts.append(Message("scope.clock", start=start, end=end))
    if wanted.when:
        parts.append(Message("scope.while", tests=when or condition(wanted.when, None)))
    return parts


def _few_others(chosen: Sequence[int], every: range) -> list[int]:
    """Those that are left out, if naming them is much the shorter."""
    others = [one for one in every if one not in chosen]
    return others if 3 * len(others) <= len(every) else []


def _clock(clock: time | None, otherwise: str) -> str:
    return f"{clock:%H:%M:%S}".removesuffix(":00") if clock else otherwise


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


def statistic(name: str, among: Sequence[str] = ()) -> Message:
    if name == "sum" and ("integral" in among or "increase" in among):
        return Message("statistic.plain_sum")  # beside the true total, it is not "the total"
    if name[0] == "p" and name[-1].isdigit():
        return Message("statistic.pct", percent=name[1:])
    return Message(f"statistic.{name}")
