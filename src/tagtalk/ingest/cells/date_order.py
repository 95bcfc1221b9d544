"""Whether 01/02/2025 is in January or in February."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tagtalk.domain.times import DAY
from tagtalk.ingest.cells.stamps import Stamps
from tagtalk.ingest.cells.text import Integers

DateOrder = Literal["dmy", "mdy", "ymd"]
ORDER_WORDS: dict[DateOrder, str] = {
    "dmy": "day first",
    "mdy": "month first",
    "ymd": "year first",
}


@dataclass(frozen=True)
class Verdict:
    orders: list[DateOrder]  # more than one if the dates do not tell
    reason: str = ""  # given when other orders would also have made valid dates


def judge_order(readings: dict[DateOrder, Stamps], example: str) -> Verdict:
    """The orders in which a column's dates make sense."""
    most = max(reading.valid.sum() for reading in readings.values())
    times: dict[DateOrder, Integers] = {
        order: reading.times[reading.valid]
        for order, reading in readings.items()
        if reading.valid.sum() == most
    }
    if len(times) == 1 or not most:
        return Verdict(list(times)[:1])
    if "dmy" in times and re.search(r"\d\.\d\d?\.\d{4}", example):
        return Verdict(["dmy"])  # nobody puts the month first between points
    days = {order: np.unique(each // DAY) for order, each in times.items()}
    if len({each.tobytes() for each in times.values()}) == 1:
        return Verdict(list(times)[:1], "every order gives the same dates")
    # Taking the day for the year stretches a few weeks over decades.
    shortest = min(int(np.ptp(each)) for each in days.values())
    days = {order: each for order, each in days.items() if np.ptp(each) <= 100 * shortest}
    daily = [order for order, each in days.items() if _consecutive(each)]
    monthly = [order for order, each in days.items() if _monthly(each)]
    # Readings through the day and into the next are not one day's readings in each month.
    has_clock = len(np.unique(next(iter(times.values())) % DAY)) > 2
    for likely in (list(days), daily if has_clock else daily + monthly):
        if len(likely) == 1:
            return Verdict(likely, "only then do the dates follow one another")
    return Verdict(list(days))


def _consecutive(steps: Integers) -> bool:
    return len(steps) > 1 and bool(np.all(np.diff(steps) == 1))


def _monthly(days: Integers) -> bool:
    return _consecutive(days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64))
