"""Moments at which a series changes its level, and keeps the new one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagtalk.analysis.anomaly.events import Event, Floats, Readings, runs_of
from tagtalk.analysis.anomaly.yardstick import is_a_state, limits_for, running_median

SHARES = (80, 25)  # each side of a shift is judged on these fractions of the series
SHORTEST_SIDE = 7


@dataclass(frozen=True, slots=True)
class Step:
    index: int
    before: float
    after: float
    score: float
    window: int


def level_shifts(readings: Readings, level: Floats, floor: float) -> Iterator[Event]:
    for step, stop in _episodes(level, _steps(level, floor)):
        began = _start_of_excursion(level, step)
        if began is None:
            start, end = readings.times[[step.index, stop - 1]].tolist()
            lasting = stop == len(readings)
            yield Event(
                "level_shift", start, end, start, step.score, step.after, step.before, lasting
            )
            continue
        worst = began + int(np.abs(level[began : step.index] - step.after).argmax())
        start, end, at = readings.times[[began, step.index - 1, worst]].tolist()
        usual = float(step.after + readings.mean[worst] - level[worst])
        yield Event("excursion", start, end, at, step.score, float(readings.mean[worst]), usual)


def _start_of_excursion(level: Floats, step: Step) -> int | None:
    """If this step is only the sudden end of a gradual departure, where that began."""
    usual = np.median(level)
    if abs(step.after - usual) > abs(step.before - usual) / 2:
        return None
    smooth = running_median(level, step.window)[: max(step.index - step.window // 2, 0)]
    normal = np.flatnonzero((smooth - step.before) / (step.after - step.before) > 0.5)
    return int(normal[-1]) + 1 if normal.size >= step.window else None


def _steps(values: Floats, floor: float) -> list[Step]:
    """Where the median of what follows is unusually far from the median of what went before."""
    count = len(values)
    found: list[Step] = []
    for window in sorted({max(count // share, SHORTEST_SIDE) | 1 for share in SHARES}):
        if count < 4 * window:
            continue
        medians = running_median(values, window)[window // 2 : count - window // 2]
        change = medians[window:] - medians[:-window]
        change -= np.median(change)  # the trend
        limits = limits_for(change, window, floor)
        for start, stop in runs_of(np.abs(change) > limits):
            peak = start + int(np.abs(change[start:stop]).argmax())
            limit = float(limits[peak])
            rising = medians[peak + window] > medians[peak]
            near = values[peak : peak + 2 * window]
            index = peak + _best_split(near.clip(*sorted(medians[[peak, peak + window]])), rising)
            before = float(np.median(values[max(index - window, 0) : index]))
            after = float(np.median(values[index : index + window]))
            close = max(window // 4, 3)
            jump = np.median(values[index : index + close]) - np.median(values[:index][-close:])
            # A steep trend moves as far in a whole window, but not in a quarter of one.
            if abs(after - before) > limit and jump / (after - before) > 0.5:
                found.append(Step(index, before, after, abs(after - before) / limit, window))
    kept: list[Step] = []
    for step in sorted(found, key=lambda step: -step.score):
        if not any(
            abs(step.index - other.index) < max(step.window, other.window)
            and (step.after > step.before) == (other.after > other.before)
            for other in kept
        ):
            kept.append(step)
    return sorted(kept, key=lambda step: step.index)


def _best_split(values: Floats, rising: bool) -> int:
    """Where the running sum turns round: the first index on the new side."""
    running = np.cumsum(values - (values.min() + values.max()) / 2)[:-1]
    return 1 + int(running.argmin() if rising else running.argmax())


def _episodes(values: Floats, steps: list[Step]) -> Iterator[tuple[Step, int]]:
    """Each change with the index at which it is undone. The way back is no second anomaly."""
    undone = -1
    for step in steps:
        if step.index <= undone or is_a_state(values, step.before, step.after):
            continue
        # Each reading votes for the new level or the old. The change ends where the tally peaks.
        place = (values[step.index :] - step.before) / (step.after - step.before)
        tally = np.cumsum(place.clip(-0.5, 1.5) - 0.5)
        back = np.flatnonzero(np.maximum.accumulate(tally) - tally > step.window / 4)
        stop = step.index + 1 + int(tally[: back[0]].argmax()) if back.size else len(values)
        if back.size:
            undone = stop + step.window
        yield step, stop
