"""Stretches where a series leaves its usual level for a while, from one reading to hundreds."""

from collections.abc import Iterator

import numpy as np

from tagtalk.analysis.anomaly.events import Event, Floats, Kind, Readings, runs_of
from tagtalk.analysis.anomaly.shape import Shape
from tagtalk.analysis.anomaly.yardstick import (
    is_a_state,
    limits_for,
    loudness_by_level,
    running_mean,
    running_median,
    state_ranges,
)

WINDOWS = (1, 4, 16, 64, 256)  # readings that are averaged
BASELINE = 24  # times the window
LONGEST_SPIKE = 5
MOST_PER_WINDOW = 200


def departures(
    readings: Readings, shape: Shape, floor: float, breaks: list[int]
) -> Iterator[Event]:
    """`breaks` are the level shifts, across which no baseline reaches."""
    count = len(readings)
    parts = [part for part in np.split(readings.mean - shape.swing, breaks) if part.size]
    # A machine with a timetable is unusual when it runs at the wrong time.
    ordinary = [] if shape.follows_the_clock else state_ranges(readings)
    loudness = loudness_by_level(readings.mean, shape.swing)
    for window in (w for w in WINDOWS if w == 1 or 40 * w <= count):
        reach = min(BASELINE * window, count // 3)
        usual = np.concatenate([running_median(part, reach) for part in parts]) + shape.swing
        extreme, furthest = _extremes(readings, usual)
        away = furthest if window == 1 else readings.mean - usual
        smooth = running_mean(away / loudness, window)
        slack = np.concatenate([_slack_at_the_ends(part, reach) for part in parts])
        limits = limits_for(smooth, window, floor) + slack
        for sign in (1, -1):
            for start, stop, score in _stretches(sign * smooth, limits):
                start, stop = max(start - window // 8, 0), stop + window // 8
                first, peak, last = (start + at for at in _core(sign * away[start:stop]))
                reached = float(np.median(readings.mean[first : last + 1]))
                if any(low <= extreme[peak] <= high for low, high in ordinary) or (
                    not shape.follows_the_clock and is_a_state(readings.mean, usual[peak], reached)
                ):
                    continue
                kind: Kind = "pattern" if shape.cycle else "excursion"
                kind = "spike" if last - first < LONGEST_SPIKE else kind
                begin, end, at = readings.times[[first, last, peak]].tolist()
                yield Event(kind, begin, end, at, score, float(extreme[peak]), float(usual[peak]))


def _extremes(readings: Readings, usual: Floats) -> tuple[Floats, Floats]:
    """Each bucket's more unusual extreme, and how far it is beyond where extremes usually lie."""
    up = readings.high - usual - np.median(readings.high - readings.mean)
    down = readings.low - usual - np.median(readings.low - readings.mean)
    higher = up >= -down
    return np.where(higher, readings.high, readings.low), np.where(higher, up, down)


def _slack_at_the_ends(level: Floats, reach: int) -> Floats:
    """A running median lags behind a trend at both ends. Allow for that much."""
    half = min(reach, len(level)) // 2
    slack = np.zeros(len(level))
    if not half:
        return slack
    for side, room in ((level, slack), (level[::-1], slack[::-1])):
        room[:half] = 1.5 * abs(np.median(side[:half]) - np.median(side[half : 2 * half]))
    return slack


def _stretches(smooth: Floats, limits: Floats) -> list[tuple[int, int, float]]:
    """The start, stop and score of the strongest stretches that pass the limit."""
    scores = smooth / limits
    if scores.max() <= 1:
        return []
    stretches = []
    for start, stop in runs_of(smooth > limits.min() / 2):
        if (score := float(scores[start:stop].max())) > 1:
            # Its width at half its height, so that a long faint tail does not blur its start.
            high = start + np.flatnonzero(smooth[start:stop] >= smooth[start:stop].max() / 2)
            stretches.append((int(high[0]), int(high[-1]) + 1, score))
    return sorted(stretches, key=lambda stretch: -stretch[2])[:MOST_PER_WINDOW]


def _core(away: Floats) -> tuple[int, int, int]:
    """The first, the worst and the last reading of a stretch, less what averaging smeared out."""
    peak, beyond = int(away.argmax()), away.clip(min=0)
    large = np.flatnonzero(beyond * beyond.sum() >= beyond @ beyond / 2)
    return int(large[0]), peak, int(large[-1])
