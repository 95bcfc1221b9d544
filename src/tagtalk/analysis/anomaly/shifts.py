"""Moments at which a series changes its level, and keeps the new one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagtalk.analysis.anomaly.events import Event, Floats, Kind, Readings, runs_of
from tagtalk.analysis.anomaly.shape import Shape
from tagtalk.analysis.anomaly.yardstick import is_a_state, limits_for, running_median
from tagtalk.domain.times import DAY

SHARES = (80, 25)  # each side of a shift is judged on these fractions of the series
SHORTEST_SIDE = 7
RAMP_CAUTION = 2


@dataclass(frozen=True, slots=True)
class Step:
    index: int
    before: float
    after: float
    score: float
    window: int
    ramp: int = 0  # readings that it takes to arrive


def level_shifts(readings: Readings, shape: Shape, floor: float) -> Iterator[Event]:
    level, times = readings.mean - shape.swing, readings.times

    def passing(kind: Kind, start: int, stop: int, usual: float, score: float) -> Event:
        worst = start + int(np.abs(level[start:stop] - usual).argmax())
        first, last, at = times[[start, stop - 1, worst]].tolist()
        value, expected = float(readings.mean[worst]), float(usual + shape.swing[worst])
        return Event(kind, first, last, at, score, value, expected)

    for step, stop in _episodes(level, _steps(level, floor)):
        began = _start_of_excursion(level, step)
        start, end = times[[step.index, stop - 1]].tolist()
        if began is not None and (stop == len(level) or step.index - began < stop - step.index):
            yield passing("excursion", began, step.index, step.after, step.score)
        elif shape.follows_the_clock and end - start < DAY:
            yield passing("pattern", step.index, stop, step.before, step.score)
        else:
            lasting = stop == len(level)
            yield Event(
                "level_shift", start, end, start, step.score, step.after, step.before, lasting
            )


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
        for start, stop in runs_of(np.abs(change) > limits.min()):
            peak = start + int(np.abs(change[start:stop]).argmax())
            limit = float(limits[peak])
            step = _sudden(values, medians, peak, window, limit)
            # A ramp counts too, if it is brief and leads from one steady level to another.
            is_ramp = start > 0 and stop < len(change) and 1.5 * window < stop - start < count / 6
            if is_ramp and abs(change[peak]) > RAMP_CAUTION * limit:
                step = _ramp(medians, start, stop, window, limit)
            if step:
                found.append(step)
    kept: list[Step] = []
    for step in sorted(found, key=lambda step: -step.score):
        if not any(
            abs(step.index - other.index) < max(s.window + s.ramp for s in (step, other))
            and (step.after > step.before) == (other.after > other.before)
            for other in kept
        ):
            kept.append(step)
    return sorted(kept, key=lambda step: step.index)


def _sudden(values: Floats, medians: Floats, peak: int, window: int, limit: float) -> Step | None:
    ends = medians[[peak, peak + window]]
    near = values[peak : peak + 2 * window].clip(*sorted(ends))
    index = peak + _best_split(near, rising=ends[1] > ends[0])
    before = float(np.median(values[max(index - window, 0) : index]))
    after = float(np.median(values[index : index + window]))
    close = max(window // 4, 3)
    jump = np.median(values[index : index + close]) - np.median(values[:index][-close:])
    # A steep trend moves as far in a whole window, but not in a quarter of one.
    if abs(after - before) <= limit or jump / (after - before) <= 0.5:
        return None
    return Step(index, before, after, abs(after - before) / limit, window)


def _ramp(medians: Floats, start: int, stop: int, window: int, limit: float) -> Step | None:
    before, after = float(medians[start]), float(medians[stop - 1 + window])
    if abs(after - before) <= limit:
        return None
    progress = (medians[start : stop + window] - before) / (after - before)
    begins, arrives = (int(np.argmax(progress > share)) for share in (0.1, 0.9))
    index = start + window // 2 + begins
    return Step(index, before, after, abs(after - before) / limit, window, arrives - begins)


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
        place[: step.ramp] = 1
        tally = np.cumsum(place.clip(-0.5, 1.5) - 0.5)
        back = np.flatnonzero(np.maximum.accumulate(tally) - tally > step.window / 4)
        stop = step.index + 1 + int(tally[: back[0]].argmax()) if back.size else len(values)
        if back.size:
            undone = stop + step.window + step.ramp
        yield step, stop
