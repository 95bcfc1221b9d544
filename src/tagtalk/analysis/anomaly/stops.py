"""Stretches in which a machine is switched off, so that only its running is judged."""

import numpy as np
from numpy.typing import NDArray

from tagtalk.analysis.anomaly.events import Floats, Instants, Readings, runs_of
from tagtalk.analysis.anomaly.shape import usual_shape
from tagtalk.analysis.anomaly.yardstick import is_a_state
from tagtalk.domain.times import Span

OFF = 0.05  # of the running level: a meter at rest seldom reads exactly zero
RUNNING = 0.25  # of the running level
PLANNED = 0.05  # of the readings. A rare stop that is briefer is a trip or a dropout
LEAST_RUNNING = 0.2  # of the readings. A tag that is seldom above zero may be a leak
UNEXPLAINED = 0.4  # of the variance, at most, by a timetable
SETTLING = 40  # readings, at least, that show the level beside a stop
HABIT = 4  # stops. From this many on, brief ones are routine too
SHORTEST = 10  # readings


def stops(readings: Readings, wall: Instants) -> tuple[list[Span], NDArray[np.bool_]]:
    """The stops, and the readings that they cover along with each run-down and start-up."""
    values, count = readings.mean, len(readings)
    flagged = np.zeros(count, dtype=bool)
    level = _running_level(values)
    if level is None:
        return [], flagged
    load = values / level
    # Noise on the way down crosses the line of OFF more than once, and is still one stop.
    lows = runs_of(np.abs(load) < RUNNING)
    rests = [(a, b) for a, b in lows if np.median(np.abs(load[a:b])) < OFF]
    if len(rests) < HABIT or not is_a_state(load, 1, 0):
        rests = [(a, b) for a, b in rests if b - a >= max(PLANNED * count, SHORTEST)]
    elif np.var(load - usual_shape(wall, load).swing) < UNEXPLAINED * np.var(load):
        return [], flagged  # a machine with a timetable is judged against that
    for start, stop in rests:
        flagged[start:stop] = True
    for start, stop in runs_of(~flagged):
        reach = min(max((stop - start) // 5, SETTLING), stop - start)
        if start > 0 and reach > 2:
            flagged[start:stop][: _start_up(load[start : start + reach])] = True
        if stop < count and reach > 2:
            flagged[stop - _run_down(load[stop - reach : stop]) : stop] = True
    return [Span(int(readings.times[a]), int(readings.times[b - 1]) + 1) for a, b in rests], flagged


def _running_level(values: Floats) -> float | None:
    """None unless the tag is either near zero or well clear of it, on one side."""
    high = float(max(np.quantile(values, [0.1, 0.9]), key=abs))
    if high == 0:
        return None
    load = values / high
    running, resting = load > RUNNING, np.abs(load) < OFF
    is_either = np.sum(~running & ~resting) < 0.2 * min(running.sum(), resting.sum())
    is_steady = np.sum(running[1:] & running[:-1]) > 0.9 * running.sum()  # unlike counts or bursts
    if not (is_either and is_steady and running.mean() >= LEAST_RUNNING):
        return None
    return float(np.median(values[running]))


def _start_up(load: Floats) -> int:
    """Twice the wait for three readings in a row at the level, since settling has a long tail."""
    near = np.abs(load - np.median(load)) <= _tolerance(load)
    return 2 * int(np.argmax(near[:-2] & near[1:-1] & near[2:]))


def _run_down(load: Floats) -> int:
    """The readings since it was last at its level. A surge just before a stop is not among them."""
    return int(np.argmax(load[::-1] >= np.median(load) - _tolerance(load)))


def _tolerance(load: Floats) -> float:
    """About two standard deviations of the noise."""
    return 2 * float(np.median(np.abs(np.diff(load))))
