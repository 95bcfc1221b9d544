"""Where a value falls on a drawn axis, and which round values get a label."""

import math
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.request import Length, TimeUnit
from tagtalk.domain.times import DAY, SECOND, Span, nominal, to_datetime

_LADDER: dict[TimeUnit, tuple[float, ...]] = {
    "second": (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30),
    "minute": (1, 2, 5, 10, 15, 30),
    "hour": (1, 2, 3, 6, 12),
    "day": (1, 2),
    "week": (1, 2),
    "month": (1, 2),
    "quarter": (1, 2),
    "year": (1, 2, 5, 10, 20, 50, 100, 1000),
}
MOST_TIME_TICKS = 8


@dataclass(frozen=True)
class Tick:
    at: float
    label: str
    below: str = ""  # a second line, such as the date under a time of day


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float  # in pixels, where `low` lies
    end: float

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)


def number_ticks(low: float, high: float, wanted: int) -> list[Tick]:
    rough = (high - low) / wanted
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * 0.8)
    values = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    largest = max(abs(low), abs(high))
    if not 1e-5 < largest < 1e15:
        return [Tick(value, f"{value:.4g}") for value in values]
    size, letter = next(
        pair
        for pair in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1, ""))
        if pair[0] == 1 or (largest >= pair[0] and step >= pair[0] / 100)
    )
    decimals = max(0, -math.floor(math.log10(step / size) + 1e-9))
    return [Tick(x, f"{x / size:,.{decimals}f}{letter}" if x else "0") for x in values]


def time_ticks(span: Span, zone: ZoneInfo) -> list[Tick]:
    lengths = [Length(count=count, unit=unit) for unit in _LADDER for count in _LADDER[unit]]
    length = next(x for x in lengths if span.end - span.start <= MOST_TIME_TICKS * nominal(x))
    top, under = _formats(length)
    ticks, last_under = [], ""
    for edge in calendar.Buckets(length, span, zone).edges():
        if span.start <= edge <= span.end:
            local = to_datetime(edge, zone)
            label, below = f"{local:{top}}", f"{local:{under}}" if under else ""
            label = label.rstrip("0").rstrip(".") if top.endswith("%f") else label
            ticks.append(Tick(edge, label, below if below != last_under else ""))
            last_under = below
    return ticks


def _formats(length: Length) -> tuple[str, str]:
    if nominal(length) < DAY:
        seconds = ":%S.%f" if nominal(length) < SECOND else ":%S" * (length.unit == "second")
        return f"%H:%M{seconds}", "%Y-%m-%d"
    if length.unit in ("day", "week"):
        return "%m-%d", "%Y"
    return "%Y" if length.unit == "year" else "%Y-%m", ""
