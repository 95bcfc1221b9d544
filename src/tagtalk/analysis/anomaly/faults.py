"""Faults of the sensor rather than of the process: impossible values and frozen readings."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from tagtalk.analysis.anomaly.events import Event, Readings, runs_of
from tagtalk.analysis.forecast.error_codes import ERROR_CODES

Limits = tuple[float, float]
UNLIMITED: Limits = (-np.inf, np.inf)
CERTAIN = 10.0  # the score of a fault that needs no statistics
SHORTEST_FREEZE = 10
LOWEST_BY_UNIT = {"°c": -273.15, "℃": -273.15, "degc": -273.15, "°f": -459.67, "degf": -459.67}
NEVER_NEGATIVE = ("ppm", "ppb", "lux", "lx", "bara", "psia", "µg/m³", "μg/m³", "㎍/㎥", "mg/l")


def physical_limits(name: str, unit: str | None) -> Limits:
    """Only limits that hold for certain: a percentage, for one, may well exceed 100."""
    spelt = (unit or "").lower().replace(" ", "")
    words = re.findall(r"[^\W\d_]+", name.lower())
    humidity = any(word in ("humidity", "rh") or word.endswith("습도") for word in words)
    if spelt in ("%rh", "rh%") or (humidity and spelt == "%"):
        return 0, 100
    if spelt == "ph":
        return 0, 14
    if spelt in NEVER_NEGATIVE or unit == "K":
        return 0, np.inf
    return LOWEST_BY_UNIT.get(spelt, -np.inf), np.inf


def impossible(readings: Readings, limits: Limits) -> tuple[list[Event], NDArray[np.bool_]]:
    """The events, and which readings they cover."""
    extremes = np.array([readings.low, readings.high])
    coded = np.isin(np.abs(extremes), ERROR_CODES) | (np.abs(extremes) > 1e30)
    if coded.any() and not coded.all():
        # 999 is an honest reading for a tag that also reads 998.
        low, high = np.quantile(extremes[~coded], [0.001, 0.999])
        coded &= (extremes < low - (high - low)) | (extremes > high + (high - low))
    wrong = coded | (extremes < limits[0]) | (extremes > limits[1])
    flagged = np.asarray(wrong.any(axis=0))
    usual = float(np.median(readings.mean[~flagged] if not flagged.all() else readings.mean))
    events = []
    for start, stop in runs_of(flagged):
        first, last = int(readings.times[start]), int(readings.times[stop - 1])
        value = float(extremes[wrong[:, start].argmax(), start])
        events.append(Event("impossible", first, last, first, CERTAIN, value, usual))
    return events, flagged


def frozen(readings: Readings) -> tuple[list[Event], NDArray[np.bool_]]:
    """Stretches of one exact value, in a signal that is otherwise too lively to pause by chance."""
    values, count = readings.mean, len(readings)
    steady = readings.low == readings.high
    repeats = (readings.low[1:] == readings.low[:-1]) & steady[1:] & steady[:-1]
    pauses = [(start, stop + 1) for start, stop in runs_of(repeats) if stop - start >= 4]
    # A value that the signal keeps coming to rest at is a state: off, full, or a set point.
    rests = Counter(readings.low[start] for start, _ in pauses)
    # A coarse sensor pauses briefly all the time, and now and then for longer.
    brief = sum(stop - start < SHORTEST_FREEZE for start, stop in pauses)
    shortest = SHORTEST_FREEZE * (6 if brief >= max(5, 0.002 * count) else 1)
    lowest = readings.low.min()
    events, flagged = [], np.zeros(count, dtype=bool)
    for start, stop in pauses:
        length, value = stop - start, float(readings.low[start])
        stopped = value == 0 == lowest  # if that is unusual, it is reported as a drop
        if length < shortest or rests[value] >= 3 or stopped:
            continue
        reach = max(2 * length, 50)
        around = np.r_[repeats[max(start - reach, 0) : start], repeats[stop : stop + reach]]
        chance = (around.sum() + 1) / (len(around) + 2)
        needed = np.log(1e-6 / count) / np.log(chance)
        if chance < 0.5 and len(around) >= SHORTEST_FREEZE and length > needed:
            first, last = int(readings.times[start]), int(readings.times[stop - 1])
            score = min(1 + length / needed, CERTAIN)
            usual = float(np.median(values))
            events.append(Event("frozen", first, last, first, score, value, usual, stop == count))
            flagged[start:stop] = True
    return events, flagged
