"""Which cycles a regular series really has."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tagtalk.domain.times import DAY, HOUR, WEEK

Floats = NDArray[np.float64]
SeasonName = Literal["hourly", "daily", "weekly", "yearly", "other"]

YEAR = round(365.25 * DAY)
CALENDAR: dict[SeasonName, int] = {"hourly": HOUR, "daily": DAY, "weekly": WEEK, "yearly": YEAR}
FALSE_ALARM = 1e-3
HARMONICS = 6


@dataclass(frozen=True, slots=True)
class Season:
    name: SeasonName
    period: float  # in steps; a year is no whole number of days or weeks

    @property
    def steps(self) -> int:
        return round(self.period)


def find_seasons(values: Floats, step: int) -> tuple[Season, ...]:
    """The calendar cycles that show in `values`, and any cycle of its own; shortest first."""
    found = _calendar_seasons(values, step, None)
    own = own_period(values)
    if not own or any(_is_multiple(own, season.period) for season in found):
        return tuple(found)
    # A machine that cycles every 20 minutes also repeats every hour, but that is no new season.
    found = [Season("other", own), *_calendar_seasons(values, step, round(own))]
    return tuple(sorted(found, key=lambda season: season.period))


def fill_gaps(values: Floats, seasons: tuple[Season, ...]) -> Floats:
    """Bridge each run of NaN with a straight line, plus the usual shape of the seasons."""
    known = ~np.isnan(values)
    index = np.arange(len(values))
    shape = np.zeros(len(values))
    for season in seasons:
        phase = (index % season.period).astype(int)
        rest = (values - shape - values[known].mean())[known]
        totals = np.bincount(phase[known], rest, minlength=phase.max() + 1)
        shape += (totals / np.maximum(np.bincount(phase[known], minlength=len(totals)), 1))[phase]
    return np.where(known, values, shape + np.interp(index, index[known], (values - shape)[known]))


def _is_multiple(period: float, of: float) -> bool:
    return abs(period / of - max(round(period / of), 1)) < 0.03


def _calendar_seasons(values: Floats, step: int, shorter: int | None) -> list[Season]:
    found: dict[SeasonName, Season] = {}
    for name, length in CALENDAR.items():
        period = length / step
        if abs(period - round(period)) < 0.02:
            period = round(period)
        if period < 2 or (name != "yearly" and period != round(period)):
            continue
        # Two years less a few days still show the year, at a period that is short by as much.
        is_nearly_two = name == "yearly" and 1.9 * period < len(values) < 2 * period
        tested = len(values) // 2 if is_nearly_two else round(period)
        if _chance_of_no_cycle(values, tested, shorter) < FALSE_ALARM:
            found[name] = Season(name, period)
            shorter = round(period)
    if "daily" in found:
        found.pop("hourly", None)  # the daily shape holds it already
    return list(found.values())


def _chance_of_no_cycle(values: Floats, period: int, shorter: int | None) -> float:
    """An F test of the cycle's harmonics, each against the frequencies beside it.

    Comparing with neighbours keeps the test honest on drifting data, where an autocorrelation
    is high at every lag.
    """
    from scipy.special import chdtrc

    cycles = len(values) // period
    if cycles < 2:
        return 1.0
    recent = values[-cycles * period :]
    slope = np.mean(recent[period:] - recent[:-period]) / period
    power = np.abs(np.fft.rfft(recent - recent.mean() - slope * np.arange(len(recent)))) ** 2
    rounding = 1e-20 * len(recent) * float(recent @ recent) + 1e-300
    reach = min(max(cycles - 1, 3), 12)
    surprise = []
    # Weekdays may differ from weekends only in the shape of the day, which lies in high harmonics.
    highest = min(4 * period // shorter, 28) if shorter else HARMONICS
    for harmonic in range(1, min(highest, period // 2) + 1):
        if shorter and (harmonic * shorter) % period == 0:
            continue
        line = harmonic * cycles
        beside = np.arange(max(line - reach, 1), min(line + reach + 1, len(power)))
        beside = beside[beside % cycles != 0]
        surprise.append(len(beside) * np.log1p(power[line] / (power[beside].sum() + rounding)))
    if not surprise:
        return 1.0
    together = float(chdtrc(2 * len(surprise), 2 * sum(surprise)))
    return 2 * min(together, len(surprise) * float(np.exp(-max(surprise))))


def own_period(values: Floats) -> float | None:
    """The period of a strong cycle that repeats at least five times, such as a machine's."""
    count = len(values)
    if count < 30:
        return None
    index = np.arange(count)
    level = values - np.polyval(np.polyfit(index, values, 1), index)
    if np.ptp(level) <= 1e-9 * np.abs(values).max():
        return None
    padded = 8 * count
    power = np.abs(np.fft.rfft(level, padded)) ** 2
    correlation = np.fft.irfft(power)[: count // 5 + 1]
    correlation /= correlation[0]
    negative = np.flatnonzero(correlation < 0)
    if not negative.size:
        return None
    lag = int(negative[0] + np.argmax(correlation[negative[0] :]))
    if correlation[lag] < 0.6 or lag == len(correlation) - 1:
        return None
    # The spectrum places the period between two whole steps, which matters many cycles ahead.
    low, high = int(padded / (lag + 1)), int(padded / (lag - 1)) + 1
    period = padded / (low + int(np.argmax(power[low : high + 1])))
    return float(lag) if abs(period - lag) * count / lag < 0.1 * lag else period
