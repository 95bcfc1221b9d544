"""Chooses the summary that can stand in for a selection's rows without changing any figure."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from tagtalk.domain import calendar
from tagtalk.domain.catalog import Label, Table
from tagtalk.domain.query import Bins, Filter, Key, Selection
from tagtalk.domain.request import Length
from tagtalk.domain.summaries import summary_files
from tagtalk.domain.times import DAY, HOUR, Span

# What a block and a more involved query cost, in rows that could be read in the same time.
BLOCK_COST = 3
QUERY_COST = 20_000


@dataclass(frozen=True)
class Cover:
    """The blocks of one summary whose first samples lie in `span`, and the rows of `edges`."""

    file: Path
    span: Span
    edges: tuple[Span, ...] = ()


def cover_for(selection: Selection, keys: tuple[Key, ...]) -> Cover | None:
    """The summary that answers exactly at the least cost, unless the rows themselves do."""
    table, span = selection.table, selection.span
    if not (selection.tags and selection.scale > 0):
        return None
    summaries = _summaries(table)
    grain = _grain(selection, keys) if summaries else None
    if grain is None:
        return None
    step, best = table.step or 1, None
    first, end = max(span.start, table.first or 0), min(span.end, (table.last or 0) + 1)
    rows_a_step = sum(tag.count for tag in selection.tags) * step / _length(table)
    least = (end - first) / step * rows_a_step - QUERY_COST
    for width, file in summaries.items():
        # No sample lies beyond the table's ends, so a block that they cut is whole.
        inner = Span(
            first if first == table.first else -(-first // width) * width,
            end if end > (table.last or 0) else end // width * width,
        )
        covered = inner.end - inner.start
        cost = BLOCK_COST * (covered / width + (end - first - covered) / step) * rows_a_step
        if grain % width == 0 and covered > 0 and cost < least:
            edges = (Span(first, inner.start), Span(inner.end, end))
            least, best = cost, Cover(file, inner, tuple(e for e in edges if e.start < e.end))
    return best


def cover_around(selection: Selection) -> Cover | None:
    """Every block that the span touches, in a summary whose blocks reach little beyond it."""
    span, summaries = selection.span, _summaries(selection.table)
    fitting = [width for width in summaries if width * 8 <= span.end - span.start]
    if not fitting or _grain(replace(selection, marked=None), ()) != 0:
        return None
    width = max(fitting)
    return Cover(summaries[width], Span(span.start // width * width, span.end))


def _summaries(table: Table) -> dict[int, Path]:
    return summary_files(table.files[0]) if len(table.files) == 1 else {}


def _length(table: Table) -> int:
    return (table.last or 0) - (table.first or 0) + (table.step or 1)


def _grain(selection: Selection, keys: tuple[Key, ...]) -> int | None:
    """The keys and filters can change only at multiples of this. 0: never. None: at any sample."""
    known = selection.table.labels_by_name
    labels, lengths = [key for key in keys if isinstance(key, Label)], []
    for rules in (selection.where, selection.marked or Filter()):
        if rules.tests:
            return None
        labels += [known[wanted.column] for wanted in rules.labels]
        if rules.calendar and calendar.is_recurring(rules.calendar):
            ranges = calendar.clock_ranges(rules.calendar)
            lengths += [DAY, *(end for hours in ranges for end in (hours.start, hours.end))]
    for key in keys:
        if isinstance(key, Bins):
            return None
        if isinstance(key, Length):
            lengths += [DAY, calendar.Buckets(key, selection.span, selection.zone).width]
        elif isinstance(key, str):
            lengths.append(HOUR if key == "clockhour" else DAY)
    if not all(label.splits_series for label in labels):
        return None
    if lengths:
        # A bucket's edge may stem from an offset that ended just before the span.
        around = Span(selection.span.start - DAY, selection.span.end + DAY)
        parts = list(calendar.offsets(around, selection.zone))
        lengths += [offset for _, offset in parts] + [part.start for part, _ in parts[1:]]
    return math.gcd(*lengths)
