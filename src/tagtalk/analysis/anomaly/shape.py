"""The usual shape of a day, a week or a machine's cycle, learnt from the cycles nearby."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tagtalk.analysis.anomaly.events import Floats, Instants
from tagtalk.analysis.anomaly.yardstick import running_mean, running_median
from tagtalk.analysis.forecast.seasons import own_period
from tagtalk.domain.times import DAY, WEEK

Cycle = Literal["daily", "weekly", "other"]
WORTHWHILE = 0.82  # a shape must leave less than this share of the unexplained variation


@dataclass(frozen=True)
class Shape:
    cycle: Cycle | None
    swing: Floats  # what the cycle adds to the level at each reading

    @property
    def follows_the_clock(self) -> bool:
        return self.cycle in ("daily", "weekly")


@dataclass(frozen=True)
class _Neighbours:
    """Which other readings a reading is compared with."""

    cycle: Cycle
    period: int
    reach: int  # cycles on each side
    weekends_apart: bool = False  # stands in for a weekly shape while there are too few weeks
    least: int = 3  # cycles that a median needs


_SAME_WEEKDAY = _Neighbours("weekly", WEEK, 3, least=2)


def usual_shape(wall: Instants, values: Floats) -> Shape:
    """`wall` is the time on the user's clock, so that 08:00 stays 08:00 when clocks change."""
    step = max(int(np.median(np.diff(wall))), 1)
    best = Shape(None, np.zeros(len(values)))
    for rule in _candidates(wall, values, step):
        window = max(round((WEEK if rule.weekends_apart else rule.period) / step), 1)
        departure = values - _level(values, min(window, len(values)))
        swing = _median_of_neighbours(wall, departure, rule, step)
        if rule.weekends_apart:
            # A stop on Sundays alone is routine, and is not to be expected of a Saturday.
            own = _median_of_neighbours(wall, departure, _SAME_WEEKDAY, step)
            swing = np.where(np.abs(departure - own) < np.abs(departure - swing) / 4, own, swing)
        judged = ~np.isnan(swing)
        if judged.mean() < 0.5:
            continue
        # With too few cycles to compare it with, a reading's own surroundings are its norm.
        swing = np.where(judged, swing, running_median(departure, 5))
        plain, before, after = (_unexplained(values - s, window) for s in (0, best.swing, swing))
        # The calendar explains a cycle better than "it repeats", so it need only do as well.
        needed = 1.05 if best.cycle == "other" else WORTHWHILE
        real = after[judged].mean() < WORTHWHILE * plain[judged].mean()
        if real and after.mean() < needed * before.mean():
            best = Shape(rule.cycle, swing)
    return best


def _candidates(wall: Instants, values: Floats, step: int) -> Iterator[_Neighbours]:
    span = wall[-1] - wall[0]
    if own := own_period(values):
        yield _Neighbours("other", round(own * step), 4)
    if step <= DAY // 4 and span >= 4 * DAY:
        yield _Neighbours("daily", DAY, 7)
    if step <= 1.1 * DAY and span >= 4 * WEEK - DAY:
        yield _Neighbours("weekly", WEEK, 5)
    elif step <= DAY // 4 and span >= 4 * DAY:
        yield _Neighbours("weekly", DAY, 14, weekends_apart=True)


def _level(values: Floats, window: int) -> Floats:
    """The mean over one whole cycle, held at the ends, where a mirror would bend the cycle."""
    means = running_mean(values, window)
    inside = np.arange(len(values)).clip(window // 2, len(values) - (window + 1) // 2)
    return np.asarray(means[inside])


def _is_weekend(wall: Instants) -> NDArray[np.bool_]:
    return (wall // DAY + 3) % 7 >= 5  # 1970 began on a Thursday


def _unexplained(values: Floats, window: int) -> Floats:
    sizes = np.abs(values - running_median(values, window))
    return np.asarray(np.minimum(sizes, np.quantile(sizes, 0.97)))


def _median_of_neighbours(wall: Instants, swing: Floats, rule: _Neighbours, step: int) -> Floats:
    """At each reading, the median of the same moment in other cycles, never in its own."""
    order = np.argsort(wall, kind="stable")  # the wall clock runs backwards once a year
    seconds, ordered = (wall[order] - wall[0]) / 1e9, swing[order]
    columns = []
    for cycles in (*range(-rule.reach, 0), *range(1, rule.reach + 1)):
        wanted = (wall - wall[0] + cycles * rule.period) / 1e9
        after = np.searchsorted(seconds, wanted).clip(1, len(seconds) - 1)
        away = np.minimum(np.abs(seconds[after] - wanted), np.abs(seconds[after - 1] - wanted))
        alike = away <= 0.6 * step / 1e9
        if rule.weekends_apart:
            alike &= _is_weekend(wall) == _is_weekend(wall + cycles * rule.period)
        columns.append(np.where(alike, np.interp(wanted, seconds, ordered), np.nan))
    others = np.sort(np.column_stack(columns), axis=1)  # NaN sorts last
    counts, rows = np.sum(~np.isnan(others), axis=1), np.arange(len(wall))
    median = (others[rows, (counts - 1) // 2] + others[rows, counts // 2]) / 2
    return np.where(counts >= rule.least, median, np.nan)
