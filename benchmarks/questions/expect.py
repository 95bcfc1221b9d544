"""What an answer must hold: numbers within a tolerance, words, an outcome, a chart."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from benchmarks.questions import measure

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Expect:
    numbers: tuple[tuple[float, float], ...] = ()
    contains: tuple[tuple[str, ...], ...] = ()
    outcomes: tuple[str, ...] = ()
    chart: bool = False

    def __add__(self, other: "Expect") -> "Expect":
        return Expect(
            self.numbers + other.numbers,
            self.contains + other.contains,
            self.outcomes + other.outcomes,
            self.chart or other.chart,
        )

    def to_json(self) -> dict:
        outcomes = list(self.outcomes) or ["answered"]
        fields = {
            "numbers": [{"value": value, "tol": tol} for value, tol in self.numbers],
            "contains": [list(spellings) for spellings in self.contains],
            "artifact": "chart" if self.chart else None,
            "outcome": outcomes if len(outcomes) > 1 else outcomes[0],
        }
        return {key: value for key, value in fields.items() if value}


def any_of(*spellings: str) -> Expect:
    return Expect(contains=(spellings,))


CHART = Expect(chart=True)
CLARIFY = Expect(outcomes=("clarify",))
DECLINED = Expect(outcomes=("declined",))
NO_DATA = Expect(outcomes=("no_data",))
UNKNOWN = CLARIFY + NO_DATA
GAP_WARNING = any_of(
    "gap", "missing", "no data", "no readings", "공백", "결측", "누락", "빠진", "빠져", "비어"
)
FROZEN_WARNING = any_of(
    "frozen", "stuck", "flat", "unchanged", "same value", "고정", "고착", "멈", "같은 값", "변하지"
)
DUPLICATE_WARNING = any_of("duplicate", "repeat", "twice", "more than once", "중복")


def number(value: float, *other_readings: float) -> Expect:
    """Allow three significant digits (the unit above 100), and any other defensible reading."""
    if not math.isfinite(value):
        raise ValueError("The question has no figure to expect")
    digit = min(math.floor(math.log10(abs(value))) - 2, 0) if value else -2
    spread = max((abs(other - value) for other in other_readings), default=0)
    return Expect(numbers=((round(float(value), 8), round(0.51 * 10**digit + float(spread), 8)),))


def numbers(*values: float) -> Expect:
    return sum(map(number, values), Expect())


def count(value: int) -> Expect:
    """An exact count. Zero is refused, because an answer may say "none" or "never" instead."""
    if value != int(value) or value <= 0:
        raise ValueError(f"{value} is not a positive count")
    return Expect(numbers=((int(value), 0),))


def share(condition: pd.Series) -> Expect:
    if not 0 < condition.mean() < 1:
        raise ValueError("The condition holds always or never")
    return number(100 * condition.mean())


def percentile(s: pd.Series, rank: float) -> Expect:
    return number(*(s.quantile(rank / 100, way) for way in ("linear", "lower", "higher")))


def between(s: pd.Series, start: str, end: str, statistic: str) -> Expect:
    """A statistic between two moments, whether or not the reading at the end is counted."""
    closed = s[(s.index >= start) & (s.index <= end)]
    return number(measure.window(s, start, end).agg(statistic), closed.agg(statistic))


def final(s: pd.Series, length: str, statistic: str) -> Expect:
    """A statistic over the end of the data, whether or not the reading at the cut is counted."""
    cut = s.index[-1] - pd.Timedelta(length)
    return number(s[s.index > cut].agg(statistic), s[s.index >= cut].agg(statistic))


def before_and_after(s: pd.Series, moment: str) -> Expect:
    before = number(s[s.index < moment].mean(), s[s.index <= moment].mean())
    return before + number(s[s.index >= moment].mean(), s[s.index > moment].mean())


def rise(old: float, new: float) -> Expect:
    """A percentage increase. Falls are refused: "down 5%" and "-5%" are both right."""
    if not 0 < old < new:
        raise ValueError(f"{old} to {new} is no rise")
    return number(100 * (new / old - 1))


def lead(larger: float, smaller: float) -> Expect:
    if larger <= smaller:
        raise ValueError(f"{larger} does not lead {smaller}")
    return number(larger - smaller)


def longest_gap(s: pd.Series, unit: pd.Timedelta) -> Expect:
    """Its length, as the time between two readings or as the samples that are missing."""
    length = measure.gaps(s).max()
    return number(length / unit, (length - measure.step(s)) / unit)


def no_data(s: pd.Series, period: str, through: str | None = None) -> Expect:
    if s[period : through or period].count():
        raise ValueError(f"There is data in {period}")
    return NO_DATA


def names(*labels: str) -> Expect:
    return Expect(contains=tuple((label,) for label in labels))


def day(t: pd.Timestamp) -> Expect:
    y, m, d = t.year, t.month, t.day
    english = [
        s for name in (f"{t:%B}", f"{t:%b}") for s in (f"{name} {d}, {y}", f"{d} {name} {y}")
    ]
    return any_of(
        f"{t:%Y-%m-%d}", f"{y}년 {m}월 {d}일", f"{y}年{m}月{d}日", *dict.fromkeys(english)
    )


def clock(t: pd.Timestamp) -> Expect:
    return any_of(f"{t:%H:%M}", f"{t.hour}시 {t.minute}분")


def moment(t: pd.Timestamp) -> Expect:
    return day(t) + clock(t)


def month(t: pd.Timestamp) -> Expect:
    return any_of(
        f"{t:%Y-%m}",
        f"{t.year}년 {t.month}월",
        f"{t.year}年{t.month}月",
        f"{t:%B %Y}",
        f"{t:%b %Y}",
    )


def weekday(index: int) -> Expect:
    return any_of(WEEKDAYS[index], "월화수목금토일"[index] + "요일")


def hour_of_day(hour: int) -> Expect:
    twelve, half = hour % 12 or 12, "am" if hour < 12 else "pm"
    return any_of(
        f"{hour:02}:00", f"{hour}시", f"hour {hour}", f"{twelve} {half}", f"{twelve}{half}"
    )


def top(s: pd.Series, n: int, key: Callable[..., Expect]) -> Expect:
    """Which are the n largest, without their values."""
    return sum(map(key, measure.leaders(s, n).index), Expect())


def peak(s: pd.Series, key: Callable[..., Expect]) -> Expect:
    """The largest value, and when or where it is."""
    return key(measure.highest(s)) + number(s.max())


def trough(s: pd.Series, key: Callable[..., Expect]) -> Expect:
    return key(measure.lowest(s)) + number(s.min())
