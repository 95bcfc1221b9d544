"""Shares events out among time groups. An event counts where it starts; its time is divided."""

from dataclasses import replace

import numpy as np

from tagtalk.analysis import gaps, groups, sampling
from tagtalk.analysis.events import Events, Totals, population
from tagtalk.analysis.job import Job
from tagtalk.analysis.stretches import Times
from tagtalk.domain import calendar
from tagtalk.domain.times import SECOND

MOST_GROUPS = 100_000


def spread(job: Job, events: Events) -> list[Events]:
    """One for each time group that could have had an event."""
    kind, step = job.request.run, events.series.step or SECOND
    grid = groups.Grid(groups.time_keys(job.request), job.whole_span(events.period), job.zone)
    bounds, pieces = grid.pieces()
    edges = np.array(bounds)
    numbers = {slots: number for number, slots in enumerate(dict.fromkeys(pieces))}
    group_of = np.array([numbers[slots] for slots in pieces])

    def by_group(amounts: Times) -> list[int]:
        sums = np.zeros(len(numbers), np.int64)
        np.add.at(sums, group_of, amounts)
        return list(map(int, sums))

    windows = calendar.windows(events.span, events.period, job.zone)
    starts, ends = np.array([(window.start, window.end) for window in windows]).T
    if kind == "gap":
        samples = np.diff(gaps.missing_before(events.found, step, windows, edges))
        durations = samples * step
    else:
        samples, instants = _samples(job, events, edges)
        held = events.found.start, events.found.after
        durations = instants * step if events.is_regular else _overlap(*held, edges)
    amounts = zip(*map(by_group, (samples, durations, _overlap(starts, ends, edges))), strict=True)
    counts = job.aggregate(population(job, events.series, events.period, grid.span), (), grid.keys)
    observed = {
        grid.slots(row[f"key{i}"] for i in range(len(grid.keys))): row["count"] for row in counts
    }
    first_instants = events.found.start + step * (kind == "gap")
    homes = group_of[np.searchsorted(edges[1:-1], first_instants, "right")]
    order = np.argsort(homes, kind="stable")
    members = np.split(order, np.searchsorted(homes[order], np.arange(1, len(numbers))))
    found = []
    for slots, own, (count, duration, length) in zip(numbers, members, amounts, strict=True):
        seen = observed.get(slots, 0)
        is_timed = kind == "cond" and not events.is_regular
        part, whole = (duration, length) if is_timed else (count, seen + count * (kind == "gap"))
        if whole or len(own):
            totals = Totals(count, duration, 100 * part / whole if whole else 0)
            found.append(replace(events.only(own), slots=slots, totals=totals, observed=seen))
    return sorted(found, key=lambda one: [slot.value for slot in one.slots])


def _samples(job: Job, events: Events, edges: Times) -> tuple[Times, Times]:
    """How many of the events' samples, and of their distinct times, lie between each two edges."""
    samples, instants = np.zeros((2, len(edges) - 1), np.int64)
    found, latest = events.found, edges[0] - 1
    selection = sampling.marked(job, events.series, events.period, events.span)
    for batch in sampling.batches(job, selection) if len(found) else ():
        times = batch.times[batch.holds]
        event = np.searchsorted(found.start, times, "right") - 1
        times = times[(event >= 0) & (times <= found.last[event])]
        samples += np.diff(np.searchsorted(times, edges))
        instants += np.diff(np.searchsorted(times[np.diff(times, prepend=latest) > 0], edges))
        latest = times[-1] if len(times) else latest
    return samples, instants


def _overlap(starts: Times, ends: Times, edges: Times) -> Times:
    """How much of some ordered, separate spans lies between each two edges."""
    if not len(starts):
        return np.zeros(len(edges) - 1, np.int64)
    lengths = ends - starts
    span = np.maximum(np.searchsorted(starts, edges, "right") - 1, 0)
    before = (np.cumsum(lengths) - lengths)[span] + np.clip(edges - starts[span], 0, lengths[span])
    between: Times = np.diff(before)
    return between
