"""Prices as candles, and the usual indicators on them."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.stretches import Times, Values
from tagtalk.domain.catalog import Table, Tag
from tagtalk.domain.request import Length
from tagtalk.domain.times import Span, nominal

PRICES = ("open", "high", "low", "close")
_WORDS = {
    "open": "open(?:ing)?|시가(?!총)",
    "high": "high(?:est)?|고가",
    "low": "low(?:est)?|저가",
    "close": "clos(?:e|ing)|종가",
    "volume": "volume|vol|거래량",
}
_MEASURES = {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum"}


@dataclass(frozen=True)
class Instrument:
    """Something with a price. With no open, high and low of its own, all four are one series."""

    name: str  # what its tags' names share, if they share anything
    parts: dict[str, Series]

    @property
    def is_quoted_in_bars(self) -> bool:
        return self.parts["open"] != self.parts["close"]


@dataclass(frozen=True)
class Bars:
    """Parallel arrays in time order. A bar with no close is left out; any other hole is NaN."""

    times: Times
    open: Values
    high: Values
    low: Values
    close: Values
    volume: Values


@dataclass(frozen=True)
class Drawdown:
    percent: float  # below the highest price before it
    peak: float
    peak_time: int
    trough: float
    trough_time: int
    recovered: int | None  # when the peak was reached again


def part_of(tag: Tag) -> tuple[str, str] | None:
    """Which part of a quote the tag is, and the rest of its name: close and ACME for ACME.Close."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tag.name)
    for part, words in _WORDS.items():
        rest, found = re.subn(rf"(?<![a-z])(?:{words})(?![a-z])", " ", name, flags=re.IGNORECASE)
        if found and not tag.is_state:
            rest = re.sub(r"(?i)[(\[].*?[)\]]|(?<![a-z])price(?![a-z])", " ", rest)
            return part, rest.strip(" _.-/:")
    return None


def quotes(table: Table) -> dict[str, dict[str, Tag]]:
    """Each set of tags that has an open, a high, a low and a close, by what their names share."""
    found: dict[str, dict[str, Tag]] = {}
    for tag in table.tags:
        if named := part_of(tag):
            found.setdefault(named[1], {}).setdefault(named[0], tag)
    return {name: parts for name, parts in found.items() if parts.keys() >= set(PRICES)}


def bars(job: Job, instrument: Instrument, length: Length, span: Span) -> Bars:
    """The first open, highest high, lowest low, last close and total volume of each bucket."""
    found: dict[str, dict[int, float]] = {}
    for series in dict.fromkeys(instrument.parts.values()):
        parts = [part for part, its in instrument.parts.items() if its == series]
        reading = job.amended(unit=None) if parts == ["volume"] else job
        measures = tuple(_MEASURES[part] for part in parts)
        rows = job.aggregate(reading.selection(series, span=span), measures, (length,))
        found |= {part: {row["key0"]: row[_MEASURES[part]] for row in rows} for part in parts}
    times = list(found["close"])
    columns = ([found.get(part, {}).get(time, np.nan) for time in times] for part in _MEASURES)
    return Bars(np.array(times, np.int64), *(np.array(column, np.float64) for column in columns))


def closes_before(job: Job, close: Series, length: Length, start: int, count: int) -> Values:
    """The closes of up to `count` bars before a period, so that its averages start on day one."""
    earliest, reach = close.extent.start, 2 * count * nominal(length)
    while start > earliest:
        span = Span(max(earliest, start - reach), start)
        rows = job.aggregate(job.selection(close, span=span), ("last",), (length,))
        if len(rows) >= count or span.start == earliest:
            return np.array([row["last"] for row in rows[-count:]], np.float64)
        reach *= 8  # nights, weekends and holidays hold no bars
    return np.zeros(0)


def _windows(values: Values, count: int) -> Values:
    return sliding_window_view(np.r_[np.full(count - 1, np.nan), values], count)


def moving_average(values: Values, count: int) -> Values:
    """NaN until there are enough values."""
    means: Values = _windows(values, count).mean(axis=1)
    return means


def bollinger(values: Values, count: int, width: float) -> tuple[Values, Values]:
    """The lower and upper band. As Bollinger defines them, the deviation is the population's."""
    middle, spread = moving_average(values, count), width * _windows(values, count).std(axis=1)
    return middle - spread, middle + spread


def below_peak(values: Values) -> Values:
    """In percent, how far each value is from the highest up to it."""
    return 100 * (values / np.maximum.accumulate(values) - 1)


def deepest_drawdown(job: Job, close: Series) -> Drawdown | None:
    """Over every sample, so that it does not depend on the length of a bar. Prices must be > 0."""
    worst: Drawdown | None = None
    top, top_time = -np.inf, 0
    for times, values in job.samples(close):
        peaks = np.maximum.accumulate(np.maximum(values, top))
        peak_times = np.maximum.accumulate(np.where(values == peaks, times, np.iinfo(np.int64).min))
        peak_times = np.where(peak_times < times[0], top_time, peak_times)
        falls = 100 * (1 - values / peaks)
        at = int(falls.argmax())
        if falls[at] > (worst.percent if worst else 0):
            ends = float(peaks[at]), int(peak_times[at]), float(values[at]), int(times[at])
            worst = Drawdown(float(falls[at]), *ends, None)
        if worst and worst.recovered is None:
            back = times[(times > worst.trough_time) & (values >= worst.peak)]
            worst = replace(worst, recovered=int(back[0])) if len(back) else worst
        top, top_time = peaks[-1], int(peak_times[-1])
    return worst
