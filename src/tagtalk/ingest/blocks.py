"""The arithmetic of summaries: samples to blocks of time, and blocks to wider ones."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagtalk.domain.summaries import GAP_IN_STEPS
from tagtalk.ingest.cells.text import Floats, Integers, Mask

_EXTREMES = {"min": np.minimum, "max": np.maximum}


class Samples(NamedTuple):
    """In order of tag, series and time."""

    tags: Integers
    series: Integers
    times: Integers
    values: Floats


@dataclass(frozen=True)
class Blocks:
    tags: Integers
    series: Integers
    figures: dict[str, NDArray[Any]]


class Neighbours:
    """Compares each sample with the one before it in its series, also across batches."""

    def __init__(self, steps: Integers) -> None:
        self._steps = steps
        # Of each tag: its latest sample, and how many in a row had that value.
        self._series = np.full(len(steps), -1)
        self._times = np.zeros(len(steps), np.int64)
        self._values = np.zeros(len(steps))
        self._runs = np.zeros(len(steps), np.int64)

    def flaws(self, samples: Samples, heads: Integers, starts: Integers) -> dict[str, Integers]:
        """By block. Series start at `heads`, and blocks at `starts`."""
        tags, series, times, values = samples
        goes_on = heads[self._series[tags[heads]] == series[heads]]
        steps = self._steps[tags[heads]]
        spacing, is_same = np.empty_like(times), np.empty(len(times), bool)
        np.subtract(times[1:], times[:-1], out=spacing[1:])
        np.equal(values[1:], values[:-1], out=is_same[1:])
        spacing[heads], is_same[heads] = steps, False
        spacing[goes_on] = times[goes_on] - self._times[tags[goes_on]]
        is_same[goes_on] = values[goes_on] == self._values[tags[goes_on]]
        found = {name: np.zeros(len(starts), np.int64) for name in ("missing", "doubled", "frozen")}

        late = np.flatnonzero(spacing > int(GAP_IN_STEPS * steps.min()))
        in_steps = spacing[late] / self._steps[tags[late]]
        missing = np.where(in_steps >= GAP_IN_STEPS, np.rint(in_steps) - 1, 0).astype(np.int64)
        np.add.at(found["missing"], _owner(starts, late), missing)
        np.add.at(found["doubled"], _owner(starts, np.flatnonzero(spacing == 0)), 1)

        tails = np.r_[heads[1:], len(times)] - 1
        tails = tails[np.r_[tags[tails[1:]] != tags[tails[:-1]], True]]
        ends, runs = self._runs_so_far(tags, is_same, starts, goes_on)
        np.maximum.at(found["frozen"], _owner(starts, ends), runs * (values[ends] != 0))
        latest = tags[tails]
        self._series[latest], self._times[latest] = series[tails], times[tails]
        self._values[latest], self._runs[latest] = values[tails], 1
        repeating = tails[is_same[tails]]
        self._runs[tags[repeating]] = runs[np.searchsorted(ends, repeating)]
        return found

    def _runs_so_far(
        self, tags: Integers, is_same: Mask, starts: Integers, goes_on: Integers
    ) -> tuple[Integers, Integers]:
        """Where a run of one value, or its part in a block, ends; and its length up to there."""
        is_end, is_second = is_same.copy(), is_same.copy()
        is_end[:-1] &= ~is_same[1:]
        is_end[starts - 1] = is_same[starts - 1]
        is_second[1:] &= ~is_same[:-1]
        is_second[goes_on] = is_same[goes_on]
        ends, seconds = np.flatnonzero(is_end), np.flatnonzero(is_second)
        before = np.ones(len(seconds), np.int64)
        carried = goes_on[is_same[goes_on]]
        before[np.searchsorted(seconds, carried)] = self._runs[tags[carried]]
        run = _owner(seconds, ends)
        return ends, before[run] + ends - seconds[run] + 1


def of_samples(samples: Samples, neighbours: Neighbours, width: int) -> Blocks:
    tags, series, times, values = samples
    heads, starts = _cuts(tags, series, times, width)
    counts = np.diff(starts, append=len(times))
    figures: dict[str, NDArray[Any]] = {"time": times[starts], "count": counts}
    for name, pick in _EXTREMES.items():
        figures[name] = pick.reduceat(values, starts)
        hits = np.flatnonzero(values == figures[name].repeat(counts))
        firsts = np.searchsorted(hits, starts)
        figures[f"{name}_time"] = times[hits[firsts]]
        figures[f"{name}_ties"] = np.diff(firsts, append=len(hits))
    with np.errstate(over="ignore", invalid="ignore"):
        figures["sum"] = np.add.reduceat(values, starts)
        figures["mean"] = _mean(figures)
        apart = figures["mean"].repeat(counts)
        apart -= values
        figures["squares"] = np.add.reduceat(np.square(apart, out=apart), starts)
    flaws = neighbours.flaws(samples, heads, starts)
    lasts = starts + counts - 1
    if flaws["doubled"].any():  # of samples that share the last time, a query takes the first
        lasts = _first_of_each(times, times[lasts], starts, counts)
    figures |= {"first": values[starts], "last": values[lasts], "last_time": times[lasts]}
    return Blocks(tags[starts], series[starts], figures | flaws)


def widened(blocks: Blocks, width: int) -> Blocks:
    parts = blocks.figures
    _, starts = _cuts(blocks.tags, blocks.series, parts["time"], width)
    sizes = np.diff(starts, append=len(blocks.tags))
    figures = {name: parts[name][starts] for name in ("time", "first")}
    figures |= {name: parts[name][starts + sizes - 1] for name in ("last", "last_time")}
    for name, pick in _EXTREMES.items():
        figures[name] = pick.reduceat(parts[name], starts)
        firsts = _first_of_each(parts[name], figures[name], starts, sizes)
        figures[f"{name}_time"] = parts[f"{name}_time"][firsts]
        ties = parts[f"{name}_ties"] * (parts[name] == figures[name].repeat(sizes))
        figures[f"{name}_ties"] = np.add.reduceat(ties, starts)
    with np.errstate(over="ignore", invalid="ignore"):
        for name in ("count", "sum", "missing", "doubled"):
            figures[name] = np.add.reduceat(parts[name], starts)
        figures["mean"] = _mean(figures)
        between = parts["count"] * np.square(parts["mean"] - figures["mean"].repeat(sizes))
        figures["squares"] = np.add.reduceat(parts["squares"] + between, starts)
    figures["frozen"] = np.maximum.reduceat(parts["frozen"], starts)
    return Blocks(blocks.tags[starts], blocks.series[starts], figures)


def _mean(figures: dict[str, NDArray[Any]]) -> Floats:
    """Kept within the extremes, so that a constant has a variance of exactly zero."""
    mean: Floats = np.clip(figures["sum"] / figures["count"], figures["min"], figures["max"])
    return mean


def _cuts(
    tags: Integers, series: Integers, times: Integers, width: int
) -> tuple[Integers, Integers]:
    """Where each series starts, and where each block does."""
    is_new = np.r_[True, (tags[1:] != tags[:-1]) | (series[1:] != series[:-1])]
    heads, numbers = np.flatnonzero(is_new), times // width
    is_new[1:] |= numbers[1:] != numbers[:-1]
    return heads, np.flatnonzero(is_new)


def _first_of_each(
    items: NDArray[Any], wanted: NDArray[Any], starts: Integers, sizes: Integers
) -> Integers:
    """In each group, the place of the first item that is the one wanted."""
    hits = np.flatnonzero(items == wanted.repeat(sizes))
    firsts: Integers = hits[np.searchsorted(hits, starts)]
    return firsts


def _owner(starts: Integers, places: Integers) -> Integers:
    return np.searchsorted(starts, places, "right") - 1
