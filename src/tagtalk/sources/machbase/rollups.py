"""Figures from a tag table's rollup, where they are sure to be those of its samples.

A rollup lags fresh writes, keeps what was deleted, and follows the server's clock. So it is used
only for whole hours (or less) that line up with the user's, and only if it has counted exactly as
many samples there as the table holds. The ragged ends come from the samples.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from tagtalk.domain import calendar
from tagtalk.domain.catalog import Tag
from tagtalk.domain.query import Selection
from tagtalk.domain.request import Length
from tagtalk.domain.times import HOUR, MINUTE, SECOND, Span
from tagtalk.sources.machbase.aggregating import Aggregation, Row, finished
from tagtalk.sources.machbase.clock import Clock
from tagtalk.sources.machbase.spelling import identifier
from tagtalk.sources.machbase.terms import Terms, select

MOST_TAGS = 12  # each takes queries of its own: that ROLLUP can be grouped by name is unconfirmed
LEAST_SAVING = 10  # samples to a row of the rollup
_MEASURES = {"count", "sum", "mean", "min", "max", "rms"}
_MERGED: dict[str, Callable[[Iterable[float]], float]] = {
    "count": sum,
    "sum": math.fsum,
    "min": min,
    "max": max,
    "squares": math.fsum,
}
# Every zone is a whole number of quarter hours from UTC.
_GRAINS = {HOUR: "'hour', 1", 15 * MINUTE: "'min', 15", MINUTE: "'min', 1", SECOND: "'sec', 1"}


@dataclass(frozen=True)
class Rollup:
    column: str
    interval: int  # nanoseconds


def rolled_up(wanted: Aggregation, rollups: tuple[Rollup, ...]) -> list[Row] | None:
    """None if the samples have to be read instead."""
    selection, where = wanted.selection, wanted.selection.where
    is_filtered = where.labels or where.tests or selection.marked or Terms(selection).is_good()
    if (
        is_filtered
        or (where.calendar and calendar.is_recurring(where.calendar))
        or (selection.scale, selection.offset) != (1, 0)
        or not (selection.table.is_long and 0 < len(selection.tags) <= MOST_TAGS)
        or not {"count"} < set(wanted.measures) <= _MEASURES
        or len(wanted.keys) > 1
        or not all(isinstance(key, Length) for key in wanted.keys)
    ):
        return None
    found: list[Row] = []
    for tag in selection.tags:
        one = replace(wanted, selection=replace(selection, tags=(tag,)))
        tries = (_of_one_tag(one, grain) for grain in _grains(one, tag, rollups)[:2])
        rows = next((rows for rows in tries if rows is not None), None)
        if rows is None:
            return None
        found += rows
    return found


def _grains(wanted: Aggregation, tag: Tag, rollups: tuple[Rollup, ...]) -> list[int]:
    """Lengths that a rollup can give, and that no bucket's edge cuts through."""
    selection = wanted.selection
    clock = Clock("", selection.span, selection.zone)
    stretches = [s for key in wanted.keys if isinstance(key, Length) for s in clock.stretches(key)]
    common = math.gcd(*(number for s in stretches for number in (s.start, s.width or 0)))
    intervals = [rollup.interval for rollup in rollups if rollup.column == tag.column]
    return [
        grain
        for grain in _GRAINS
        if common % grain == 0
        and any(grain % interval == 0 for interval in intervals)
        and LEAST_SAVING * (tag.step or grain) <= grain
        and selection.span.end - selection.span.start >= LEAST_SAVING * grain
    ]


def _of_one_tag(wanted: Aggregation, grain: int) -> list[Row] | None:
    span = wanted.selection.span
    whole = Span(-(-span.start // grain) * grain, span.end // grain * grain)
    inner = replace(wanted.selection, span=whole)
    terms = Terms(inner)
    [[count]] = wanted.run(select(["COUNT(*)"], terms.source, terms.extent()))
    rows = _from_the_rollup(wanted, inner, grain)
    if rows is None or sum(row["count"] for row in rows) != count:
        return None
    for start, end in ((span.start, whole.start), (whole.end, span.end)):
        if start < end:
            rows += _from_the_samples(wanted, Span(start, end))
    groups: dict[int | None, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.get("key0"), []).append(row)
    found = []
    for parts in groups.values():
        sums = {name: merge(part[name] for part in parts) for name, merge in _MERGED.items()}
        about = {"tag": inner.tags[0].name, "key0": parts[0].get("key0")}
        found.append(finished(sums) | about | {"mean": sums["sum"] / sums["count"]})
    return found


def _from_the_rollup(wanted: Aggregation, selection: Selection, grain: int) -> list[Row] | None:
    terms, value = Terms(selection), identifier(selection.tags[0].column)
    grains = select(
        [f"ROLLUP({_GRAINS[grain]}, {terms.time}) AS RT"]
        + [f"{terms.aggregate(name, value)} AS R{i}" for i, name in enumerate(_MERGED)],
        terms.source,
        terms.extent(),
        ["RT"],
    )
    keys = _buckets(wanted, "RT")
    columns = [*keys, "SUM(R0)", "SUM(R1)", "MIN(R2)", "MAX(R3)", "SUM(R4)", "MIN(RT)", "MAX(RT)"]
    sql = select(columns, f"({grains})", [], ["K0"] * len(keys)) + "\nORDER BY K0" * len(keys)
    found = []
    for *cells, first, last in wanted.run(sql):
        row = dict(zip(["key0"] * len(keys) + list(_MERGED), cells, strict=True))
        if not row["count"]:
            continue
        if first % grain or last % grain or not math.isfinite(row["squares"]):
            return None
        found.append(row | {"count": round(row["count"])})
    return found


def _from_the_samples(wanted: Aggregation, span: Span) -> list[Row]:
    """An end is shorter than a grain, so it lies within one bucket."""
    selection = wanted.selection
    end = Aggregation(wanted.run, replace(selection, span=span), ("min", "max", "squares"))
    keys = {}
    for key in wanted.keys:
        assert isinstance(key, Length)
        stretches = Clock("", selection.span, selection.zone).stretches(key)
        last = [stretch for stretch in stretches if stretch.start <= span.start][-1]
        keys["key0"] = (
            span.start - (span.start - last.start) % last.width if last.width else last.start
        )
    return [row | keys for row in end.rows()]


def _buckets(wanted: Aggregation, time: str) -> list[str]:
    clock = Clock(time, wanted.selection.span, wanted.selection.zone)
    return [f"{clock.bucket(key)} AS K0" for key in wanted.keys if isinstance(key, Length)]
