"""Stretches in which a series is much noisier, or much quieter, than elsewhere."""

from collections.abc import Iterator

import numpy as np

from tagtalk.analysis.anomaly.events import Event, Floats, Readings
from tagtalk.analysis.anomaly.yardstick import is_a_state

BLOCKS = 80
SHORTEST_BLOCK = 8
FEWEST_BLOCKS = 3
SMALLEST_RATIO = 1.8
SMALLEST_T = 7.0  # high, because the best of thousands of stretches is tested
MOST_STRETCHES = 3


def variance_changes(readings: Readings, level: Floats, floor: float) -> Iterator[Event]:
    # Differences do not see the level, and a block's largest two may be a lone spike.
    jumps = np.abs(np.diff(level, prepend=level[1]))
    size = max(len(jumps) // BLOCKS, SHORTEST_BLOCK)
    blocks = np.sort(jumps[: len(jumps) // size * size].reshape(-1, size), axis=1)
    spreads = np.log(blocks[:, : -max(2, size // 8)].mean(axis=1) + floor / 5)
    for _ in range(MOST_STRETCHES if len(spreads) >= 4 * FEWEST_BLOCKS else 0):
        first, stop, change, t = _most_different_stretch(spreads)
        score = min(t / SMALLEST_T, abs(change) / np.log(SMALLEST_RATIO))
        if score < 1:
            return
        spreads[first:stop] -= change
        lasting = stop == len(spreads)
        start, end = _exact_ends(jumps, first * size, None if lasting else stop * size, size)
        inside, outside = level[start:end], np.r_[level[:start], level[end:]]
        stops = np.mean(readings.mean == 0) > 0.1  # a machine that is off makes no noise
        if stops or is_a_state(level, float(np.median(outside)), float(np.median(inside))):
            continue
        now, was = _noise(inside), _noise(outside)
        if max(now, was) > max(SMALLEST_RATIO * min(now, was), floor / 4) and (now > was) == (
            change > 0
        ):
            begin, finish = readings.times[[start, end - 1]].tolist()
            yield Event("variance", begin, finish, begin, float(score), now, was, lasting)


def _most_different_stretch(values: Floats) -> tuple[int, int, float, float]:
    """Its start and stop, how far its mean is from the rest's, and Student's t for that."""
    count = len(values)
    starts, stops = np.triu_indices(count + 1, FEWEST_BLOCKS)
    lengths = stops - starts
    # Of a split into two, the later part is the change, unless the earlier one is brief.
    allowed = np.where(stops == count, starts >= count / 4, lengths <= count / 2)
    allowed &= (starts > 0) | (lengths < count / 4)
    starts, stops, lengths = starts[allowed], stops[allowed], lengths[allowed]
    totals = np.concatenate([[0], np.cumsum(values - values.mean())])
    weights = np.sqrt(lengths * (count - lengths) / count)
    best = int(np.argmax(np.abs(totals[stops] - totals[starts]) / weights))
    inside = np.zeros(count, dtype=bool)
    inside[starts[best] : stops[best]] = True
    change = values[inside].mean() - values[~inside].mean()
    rest = values - np.where(inside, values[inside].mean(), values[~inside].mean())
    # A spread that wanders makes neighbouring blocks alike, so they count as fewer.
    alike = np.clip(rest[1:] @ rest[:-1] / (rest @ rest + 1e-300), 0, 0.95)
    error = rest.std(ddof=2) * np.sqrt((1 + alike) / (1 - alike)) / weights[best]
    return int(starts[best]), int(stops[best]), float(change), float(abs(change) / (error + 1e-12))


def _exact_ends(jumps: Floats, start: int, stop: int | None, reach: int) -> tuple[int, int]:
    """Move each end, by up to a block, to the reading where the evidence turns."""
    inside = jumps[start:stop].mean() + 1e-300
    outside = np.r_[jumps[:start], jumps[stop or len(jumps) :]].mean() + 1e-300
    # The log-likelihood ratio of two exponential distributions, held so that no one jump decides.
    votes = np.log(outside / inside) + jumps / outside - jumps / inside
    tally = np.concatenate([[0], np.cumsum(votes.clip(-4, 4))])
    low = max(start - reach, 1)
    start = low + int(tally[low : start + reach].argmin()) if start else 0
    if stop is None:
        return start, len(jumps)
    return start, stop - reach + int(tally[stop - reach : stop + reach].argmax())


def _noise(values: Floats) -> float:
    """The standard deviation that the differences imply, which no trend or shift inflates."""
    return float(np.mean(np.abs(np.diff(values))) * np.sqrt(np.pi) / 2)
